"""One module per group of commands, each with an `app`. They import the heavy libraries only when run."""
