"""The page that makes the first organization and its admin."""
