"""Base classes and helpers for every page and REST route: views, forms, paging and error replies."""
