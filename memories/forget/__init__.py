"""Erasing a memory and its copies for good."""
