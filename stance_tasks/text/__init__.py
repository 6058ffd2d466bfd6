"""Cleaning, tokens, topic matching, languages and lexicons."""
