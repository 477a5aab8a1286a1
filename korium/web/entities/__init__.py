"""The pages of entities and their memories."""
