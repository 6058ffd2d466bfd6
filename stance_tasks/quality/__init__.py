"""The Great Expectations checks between steps."""
