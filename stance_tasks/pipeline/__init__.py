"""The steps. Each reads from the store, calls the logic and writes back."""
