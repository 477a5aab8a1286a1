"""Prepares a test process. Loaded with -p, before Django reads its settings."""

import gc
import os

# Collecting less often saves a quarter of the time that migrating the test database takes.
gc.set_threshold(100_000)

# Each xdist worker gets a Redis database of its own.
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    os.environ["REDIS_URL"] = f"{os.environ['REDIS_URL'].partition('?')[0]}?db={int(worker.removeprefix('gw')) + 1}"
