"""A workspace's Home page, with its composer."""
