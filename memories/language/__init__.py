"""The choice of each organization between the English model and the one for many languages."""
