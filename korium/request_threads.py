"""The threads in which requests run. They are kept, since a new one would set Django's database layer up again."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")

# Started only as they are needed. Each organization's share keeps it to a few of them.
_threads = ThreadPoolExecutor(100, thread_name_prefix="request")


def in_request_thread(work: Callable[..., ResultT], *arguments: Any) -> asyncio.Future[ResultT]:
    # An empty context, so that nothing that Django keeps for one request reaches the thread's next.
    return asyncio.get_running_loop().run_in_executor(_threads, Context().run, work, *arguments)
