"""Running independent jobs in local processes, or on a Dask cluster.

Both runners yield (job, outcome) as jobs finish. A job that raises, or that takes its process down,
has a `Failure` as its outcome and stops no other. Nothing here may import NumPy, since a new worker
limits its threads first.
"""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

from glasswork.core.errors import GlassworkError, InputError, needing_extras

J = TypeVar("J")
Work = Callable[[J], Any]
Outcomes = Generator[tuple[J, Any], None, None]
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_CONNECT_SECONDS = 30


class Failure(NamedTuple):
    """Why a job has no result."""

    message: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        """Glasswork's own messages stand alone, and others need their type."""
        own = isinstance(error, GlassworkError)
        return cls(str(error) if own else f"{type(error).__name__}: {error}")


def run_locally(work: Work[J], jobs: Sequence[J], workers: int) -> Outcomes[J]:
    """Run jobs in up to `workers` processes, which end when this one does."""
    context = multiprocessing.get_context("spawn")  # JAX does not survive a fork.
    waiting, workers = list(reversed(jobs)), min(workers, len(jobs))
    processes: dict[Any, Any] = {}
    running: dict[Any, J] = {}
    idle: list[Any] = []
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                if idle:
                    pipe, messages = idle.pop(), [waiting[-1]]
                else:
                    pipe, theirs = context.Pipe()
                    processes[pipe] = context.Process(target=_serve, args=(theirs, workers))
                    processes[pipe].start()
                    theirs.close()
                    messages = [work, waiting[-1]]  # type: ignore[list-item]
                running[pipe] = waiting.pop()
                with suppress(OSError):  # A dead worker is noticed below.
                    for message in messages:
                        pipe.send(message)
            ready: list[Any] = wait(list(running))
            for pipe in ready:
                try:
                    outcome = pipe.recv()
                    idle.append(pipe)
                except (EOFError, OSError):
                    processes[pipe].join()
                    code = processes.pop(pipe).exitcode
                    outcome = Failure(f"its process died with code {code}; is memory short?")
                yield running.pop(pipe), outcome
    finally:
        for process in processes.values():
            process.kill()
            process.join()


def run_on_cluster(
    work: Work[J], jobs: Sequence[J], address: str, notify: Callable[[str], None]
) -> Outcomes[J]:
    """Run jobs on the workers of a Dask scheduler, which repeats those of a worker that is lost."""
    with needing_extras():
        from distributed import Client, as_completed
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client, warnings.catch_warnings():
        if not client.nthreads():
            notify(f"Waiting for workers to join {address}")
        # Scattered data would be lost with its worker. The scheduler can send a task's again.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_unchanged, work, pure=False)
        futures = client.map(_attempt_on_cluster, jobs, work=shared, pure=False)
        submitted = {future.key: job for future, job in zip(futures, jobs, strict=True)}
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # Such as a job that has killed several workers.
                if isinstance(error, CancelledError) or client.status != "running":
                    raise GlassworkError(f"the scheduler at {address} was lost") from error
                outcome = Failure.of(error)
            yield submitted[future.key], outcome


def _attempt(job: J, work: Work[J]) -> Any:
    try:
        return work(job)
    except Exception as error:
        return Failure.of(error)


def _attempt_on_cluster(job: J, work: Work[J]) -> Any:
    _share_gpu()
    return _attempt(job, work)


def _share_gpu() -> None:
    """JAX would take most of a GPU's memory when it starts, and leave none for other workers."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def _unchanged(work: Work[J]) -> Work[J]:
    return work


def _serve(pipe: Connection, workers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if workers > 1:
        for name in _THREADS:
            os.environ.setdefault(name, "1")
        _share_gpu()
    with suppress(EOFError, OSError):
        work = pipe.recv()
        while True:
            pipe.send(_attempt(pipe.recv(), work))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
