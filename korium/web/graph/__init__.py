"""The graph of memories."""
