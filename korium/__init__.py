"""Settings, URLs, the ASGI and Celery applications, the MCP server and the launcher."""

__version__ = "0.2.0"
