"""What commands ask of a study, besides running it."""
