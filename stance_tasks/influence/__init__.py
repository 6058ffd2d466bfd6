"""The graph of accounts and posts, and its ranking."""
