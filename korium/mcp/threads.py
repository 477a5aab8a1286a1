"""Calling the synchronous services from the event loop."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db import OperationalError, close_old_connections

from korium import outages
from korium.request_threads import in_request_thread
from orgs.errors import Unavailable

ResultT = TypeVar("ResultT")


async def in_thread(service: Callable[..., ResultT], *arguments: Any) -> ResultT:
    def call() -> ResultT:
        try:
            return service(*arguments)
        except OperationalError as error:
            if not outages.is_outage(error):
                raise
            raise Unavailable(outages.MESSAGE) from error
        finally:
            # No Django request ends here, so nothing else would release the connection.
            close_old_connections()

    return await in_request_thread(call)
