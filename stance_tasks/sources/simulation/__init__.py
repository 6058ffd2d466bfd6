"""A simulated election with a known truth. It shows that the pipeline works, not how accurate it is."""
