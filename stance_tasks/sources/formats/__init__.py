"""One module per archive format."""
