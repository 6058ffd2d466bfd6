"""The best posts for and against a topic, from a few seed words."""
