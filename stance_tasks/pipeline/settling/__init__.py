"""The results that span days."""
