"""The OAuth server through which an MCP client signs in, built on django-oauth-toolkit."""
