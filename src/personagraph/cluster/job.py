"""The Ray Data job: tasks read the sources into packets, and a worker on each core turns packets into facts."""

import logging
import math
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from personagraph.cluster.connection import ClusterError
from personagraph.cluster.folder import Counts, Folder, as_table
from personagraph.cluster.packets import Packer, Packet
from personagraph.cluster.sources import Read, Source
from personagraph.conversation import Conversation
from personagraph.errors import PersonagraphError
from personagraph.outputs import Results
from personagraph.readers import ReadLog

Extract = Callable[[Iterable[Conversation]], Results]
Row = dict[str, bytes]

_WORKERS_PER_READER = 100


@dataclass(frozen=True)
class Job:
    """`load` is called once in each worker. It and `read` are sent there, so any path in them must be absolute."""

    sources: list[Source]
    read: Read
    columns: Mapping[str, str]
    load: Callable[[], Extract]


def run(job: Job, output: Path, workers: int | None, log: ReadLog, on_turns: Callable[[int], None]) -> Counts:
    """Run `job` on the connected cluster, by default on all its cores. `on_turns` hears how many turns are done."""
    folder = Folder(output)
    for packet, table in _results(job, workers):
        folder.add(table, packet.turns)
        for reason in packet.rejections:
            folder.reject(packet.source, reason)
        for warning in packet.warnings:
            log.warn(warning)
        log.skipped.update(packet.skipped)
        on_turns(folder.counts.turns)
    folder.finish()
    return folder.counts


def _results(job: Job, workers: int | None) -> Iterator[Any]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "The minimum number of concurrent actors")  # that a small input leaves some idle
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.raise_original_map_exception = True
    context.target_max_block_size = 1  # a block for each packet: workers share the work by blocks
    workers = workers or max(1, int(ray.cluster_resources().get("CPU", 0)))
    readers = math.ceil(workers / _WORKERS_PER_READER)
    # Reading takes a thousandth of the time, so it reserves no core.
    dataset = (
        ray.data.from_items(list(map(_row, job.sources)), override_num_blocks=readers)
        .flat_map(partial(_read, job.read, job.columns), compute=ray.data.TaskPoolStrategy(size=readers), num_cpus=0)
        .map(
            Worker,
            fn_constructor_args=[job.load],
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=2),
            num_cpus=1,
        )
    )
    try:
        yield from map(_value, dataset.iter_rows())
    except Exception as error:  # Ray Data's errors share no narrower class
        raise ClusterError(f"the run stopped unfinished: {_cause(error)}") from None


def _read(read: Read, columns: Mapping[str, str], row: Row) -> Iterator[Row]:
    source: Source = _value(row)
    if not source.path.exists():
        raise ClusterError(f"a node cannot see {source.path}. Put the input where every node sees it.")
    return map(_row, Packer(str(source.path)).packets(partial(source.conversations, read, columns)))


class Worker:
    """Holds one model."""

    def __init__(self, load: Callable[[], Extract]) -> None:
        self._load = load

    def __call__(self, row: Row) -> Row:
        packet: Packet = _value(row)
        table = as_table(self._extract(map(Conversation.model_validate_json, packet.conversations)))
        return _row((replace(packet, conversations=[]), table))

    @cached_property
    def _extract(self) -> Extract:
        """Loaded late, because Ray reports an error in a constructor only as a worker's death."""
        return self._load()


def _row(value: object) -> Row:
    return {"value": pickle.dumps(value)}


def _value(row: Row) -> Any:
    return pickle.loads(row["value"])


def _cause(error: Exception) -> str:
    cause = getattr(error, "cause", None) or error  # Ray wraps an error from a task, and adds a traceback to its text
    first_line = str(cause).strip().partition("\n")[0]
    return first_line if isinstance(cause, PersonagraphError) else f"{type(cause).__name__}: {first_line}"
