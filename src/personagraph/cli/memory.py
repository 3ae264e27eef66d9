"""`personagraph memory`: remember people over time."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from personagraph.cli.console import report
from personagraph.cli.inputs import Inputs, with_inputs
from personagraph.cli.options import MinScoreOption, ModelOption, RelationOption, RelationsOption, definitions
from personagraph.conversation import Conversation
from personagraph.definitions import Definitions
from personagraph.errors import OptionError
from personagraph.extractor import Extractor
from personagraph.facts import Changes, Status
from personagraph.outputs import Format

if TYPE_CHECKING:
    from personagraph.memory import Memory

DEFAULT_DATABASE = "people.db"
DatabaseOption = Annotated[
    str, typer.Option("--db", metavar="PATH|URL", envvar="PERSONAGRAPH_DB", help="A SQLite file or a PostgreSQL URL.")
]
UserOption = Annotated[str, typer.Option("--user", metavar="ID", help="Whose memory this is.", show_default=False)]
ExcludeOption = Annotated[
    list[str] | None, typer.Option("--exclude", metavar="NAME", help="Never store this relation or group. Repeats.")
]

app = typer.Typer(help="Remember people over time.", no_args_is_help=True)


def open_memory(
    database: str,
    relations: Definitions = (),
    model: Path | None = None,
    exclude: list[str] | None = None,
    min_score: float | None = None,
) -> "Memory":
    from personagraph.memory import Memory

    return Memory(database, extractor=Extractor(relations=relations, model=model, exclude=exclude, min_score=min_score))


@app.command()
@with_inputs
def add(
    inputs: Inputs,
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    me: Annotated[str | None, typer.Option(metavar="NAME", help="The user's name in the chats.")] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Add to this conversation. Default: each one's own id.")
    ] = None,
    time: Annotated[
        str | None, typer.Option("--time", metavar="TIME", help="When undated messages were said. Default: now.")
    ] = None,
    relation: RelationOption = None,
    relations: RelationsOption = None,
    exclude: ExcludeOption = None,
    min_score: MinScoreOption = None,
    model: ModelOption = None,
) -> None:
    """Learn from the messages in files that are new."""
    changes, speakers = [], set()
    with open_memory(database, definitions(relation, relations), model, exclude, min_score) as memory:
        for each in _without_clashes(inputs, conversation):
            changes.append(memory.add(each, user_id=user, conversation_id=conversation, time=time, me=me))
            speakers |= {turn.speaker.casefold() for turn in each.turns}
    if me and speakers and me.casefold() not in speakers:
        inputs.log.warn(f"--me: no one is called {me!r}. `personagraph read` shows the speakers.")
    _report(changes)


@app.command()
def remember(
    subject: Annotated[str, typer.Argument(help="user, a name, or such as 'my sister'.")],
    relation: Annotated[str, typer.Argument(help="`personagraph relations` lists them.")],
    value: Annotated[str, typer.Argument(metavar="OBJECT")],
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    status: Annotated[Status, typer.Option(help="past ends the fact, and retracted removes it.")] = "present",
    time: Annotated[str | None, typer.Option("--time", metavar="TIME", help="When it was said. Default: now.")] = None,
) -> None:
    """Add or correct a fact by hand."""
    with open_memory(database) as memory:
        _report([memory.remember(subject, relation, value, user_id=user, status=status, time=time)])


@app.command()
def show(
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only facts that involve this person.")] = None,
    relation: Annotated[str | None, typer.Option(metavar="NAME", help="Only this relation or group.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Show past facts too.")] = False,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="As it stood then, such as 2026-03-02.")] = None,
    output_format: Annotated[Format, typer.Option("--format", help="jsonl and csv give the ids.")] = Format.TABLE,
) -> None:
    """Show a user's facts."""
    with open_existing(database) as memory:
        facts = memory.facts(user_id=user, person=person, relation=relation, history=history, at=at)
    output_format.write([(Conversation(id=user, turns=()), facts)], memory.extractor.relations, sys.stdout)


@app.command()
def context(
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Put the facts that bear on this first.")] = None,
    max_chars: Annotated[int, typer.Option(min=0, help="The most characters to print.")] = 1000,
) -> None:
    """Print a user's current facts as lines for a prompt."""
    with open_existing(database) as memory:
        print(memory.context(user_id=user, query=query, max_chars=max_chars))


@app.command()
def forget(
    user: UserOption,
    database: DatabaseOption = DEFAULT_DATABASE,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person.")] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    fact: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this fact. `show --format csv` gives the ids.")
    ] = None,
) -> None:
    """Erase one person, conversation or fact, or else the whole user."""
    given = {"person": person, "conversation_id": conversation, "fact_id": fact}
    with open_existing(database) as memory:
        _report([memory.forget(user_id=user, **{name: value for name, value in given.items() if value is not None})])


@app.command()
def export(user: UserOption, database: DatabaseOption = DEFAULT_DATABASE) -> None:
    """Print everything that is held for a user, as JSON."""
    with open_existing(database) as memory:
        print(json.dumps(memory.export(user_id=user), ensure_ascii=False, indent=2))


def open_existing(database: str) -> "Memory":
    """A mistyped path must not pass for a store that has forgotten."""
    from personagraph.memory.database import file_of

    if (file := file_of(database)) and not file.exists():
        raise OptionError(f"{database} does not exist. Name the store with --db, or start one with `memory add`.")
    return open_memory(database, min_score=0)  # all that is stored has passed the threshold of its day


def _without_clashes(conversations: Iterable[Conversation], given_id: str | None) -> Iterator[Conversation]:
    """Two files that number their messages alike would pass for edits of each other, and erase the first's facts."""
    earlier: dict[tuple[str, str], tuple[str | None, int]] = {}
    for each in conversations:
        name = given_id or each.id
        messages = {(name, turn.id): (each.source, hash(turn.text)) for turn in each.turns if turn.id}
        for key, (source, text) in messages.items():
            first_source, first_text = earlier.get(key, (source, text))
            if first_source != source and first_text != text:
                raise OptionError(
                    f"{first_source} and {source} have different messages under the id {key[1]!r}, in the conversation"
                    f" {name!r}. Add the second on its own: with another --conversation, or as it is if it has edits."
                )
        earlier |= messages
        yield each


def _report(changes: list[Changes]) -> None:
    counts = (f"{sum(len(getattr(each, kind)) for each in changes):,} {kind}" for kind in Changes.model_fields)
    report("facts: " + ", ".join(counts))
