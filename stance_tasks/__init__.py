"""Where the public stands on a question, day by day."""
