"""The files and options of every command that reads conversations."""

import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import wraps
from itertools import chain
from typing import Annotated, Any

import typer

from personagraph.cli.console import report, report_error
from personagraph.conversation import Conversation
from personagraph.errors import InputError, OptionError
from personagraph.readers import INPUT_FORMATS, DateOrder, ReadLog, read


def _option(name: str, metavar: str, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Input", show_default=False)


class _ConsoleLog(ReadLog):
    def warn(self, message: str) -> None:
        report(f"warning: {message}")

    def fail(self, error: InputError) -> None:
        report_error(error)


@dataclass
class Inputs:
    """The conversations in a command's files. A bad file is reported, and the others are still read.

    `with_inputs` puts the files and options below in the place of a command's `inputs`:

        @with_inputs
        def count(inputs: Inputs, people: bool = False) -> None:
            for conversation in inputs:
                print(len(conversation.turns))
    """

    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Chat files, zips or folders. - is standard input.")
    ]
    input_format: Annotated[
        str | None, _option("--input-format", "NAME", f"Overrule the detected format: {', '.join(INPUT_FORMATS)}.")
    ] = None
    timezone: Annotated[
        str, _option("--timezone", "ZONE", "The zone of times that name none, such as Europe/Lisbon. Default: UTC.")
    ] = "UTC"
    date_order: Annotated[
        DateOrder | None, _option("--date-order", "dmy|mdy|ymd", "How to read dates such as 02/03/26.")
    ] = None
    speakers: Annotated[list[str] | None, _option("--speaker", "LABEL=NAME", "Rename a speaker. Repeats.")] = None
    columns: Annotated[
        list[str] | None,
        _option("--column", "FIELD=NAME", "A table's column for speaker, text, time or conversation. Repeats."),
    ] = None
    encoding: Annotated[str | None, _option("--encoding", "NAME", "Overrule the detected encoding.")] = None
    log: _ConsoleLog = field(default_factory=_ConsoleLog, init=False)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for `read`."""
        return {
            "input_format": self.input_format,
            "timezone": self.timezone,
            "date_order": self.date_order,
            "speakers": _pairs("--speaker LABEL=NAME", self.speakers),
            "columns": _pairs("--column FIELD=NAME", self.columns),
            "encoding": self.encoding,
        }

    def __iter__(self) -> Iterator[Conversation]:
        options = self.options
        unused = options["speakers"]
        sources = (sys.stdin.buffer if file == "-" else file for file in self.files)
        for conversation in chain.from_iterable(read(source, log=self.log, **options) for source in sources):
            if unused:
                speakers = {turn.speaker for turn in conversation.turns}
                unused = {label: name for label, name in unused.items() if name not in speakers}
            yield conversation
        for label in unused:
            self.log.warn(f"--speaker: no one is called {label!r}. `personagraph read` shows the speakers.")


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command its Inputs. After it, count what was skipped, and fail if a file did.

    Where `inputs` defaults to None, the command may be run without files.
    """
    shared, own = dict(inspect.signature(Inputs).parameters), dict(inspect.signature(command).parameters)
    if own.pop("inputs").default is None:
        shared["files"] = shared["files"].replace(default=None)

    @wraps(command)
    def run(**arguments: Any) -> None:
        inputs = Inputs(**{name: arguments.pop(name) for name in shared})
        command(inputs=inputs if inputs.files else None, **arguments)
        sys.stdout.flush()  # here typer ends a closed pipe quietly; at exit Python would complain
        if inputs.log.skipped:
            report(
                "skipped: " + ", ".join(f"{reason} ({count:,})" for reason, count in inputs.log.skipped.most_common())
            )
        if inputs.log.failures:
            raise typer.Exit(1)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (own | shared).values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _pairs(usage: str, values: list[str] | None) -> dict[str, str]:
    pairs = {}
    for value in values or []:
        key, _, name = map(str.strip, value.partition("="))
        if not (key and name):
            raise OptionError(f"expected {usage}, not {value!r}")
        pairs[key] = name
    return pairs
