"""Postgres: the connection, the schema and what is kept there."""
