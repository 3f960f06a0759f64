"""Run tasks on a Dask cluster. This needs `distributed`, but no dataframes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from polyglot_id.errors import BackendError, DataError, needs_extra

with needs_extra("dask"):
    from distributed import Client, KilledWorker, as_completed

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def map_on_cluster(
    scheduler: str, function: Callable[[_Task], _Result], tasks: Sequence[_Task]
) -> Iterator[tuple[_Task, _Result]]:
    """Each task with its result, as they finish. Dask repeats a task whose worker dies."""
    try:
        client = Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        running = dict(zip(client.map(function, tasks, pure=False), tasks, strict=True))
        for future in as_completed(running, loop=client.loop):
            try:
                yield running.pop(future), future.result()
            except KilledWorker as error:
                raise BackendError(
                    "Several workers died on one file, perhaps for lack of memory. "
                    "Finished outputs are kept: see the workers' logs, and run again."
                ) from error
