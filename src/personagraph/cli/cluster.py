"""personagraph extract --ray"""

from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from personagraph.cli.console import report
from personagraph.cli.inputs import Inputs
from personagraph.cli.progress import progress_bar
from personagraph.conversation import Conversation
from personagraph.errors import needs_extra
from personagraph.readers import read

if TYPE_CHECKING:
    from personagraph.cluster.job import Extract


def extract_on_ray(
    inputs: Inputs, load: Callable[[], "Extract"], address: str, output: Path, cores: int | None
) -> None:
    with needs_extra("ray"):
        from personagraph.cluster import connection, folder, job, sources

    options = inputs.options
    columns = options.pop("columns")
    read_as_asked: Callable[..., Iterator[Conversation]] = partial(read, **options)
    work = job.Job(sources.find_sources(inputs.files, output), read_as_asked, columns, load)
    # Whatever can be refused is refused before a cluster starts.
    folder.check_unused(output)
    read_as_asked(BytesIO(), columns=columns)
    load()
    with needs_extra("ray"), connection.connected(address, cores), progress_bar("turns") as advance:
        counts = job.run(work, output, cores, inputs.log, lambda turns: advance(turns, None))
    report(f"Wrote {output}. Conversations: {counts.conversations:,}. Turns: {counts.turns:,}.")
    if counts.rejected:
        report(f"error: bad records or files were set aside ({counts.rejected:,}). See {output / folder.REJECTED}.")
        inputs.log.failures += counts.rejected
