"""The review queue: finding duplicates and conflicts, and settling them."""
