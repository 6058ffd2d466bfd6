"""Brings records into the store, and takes them out again on request."""
