"""The user's own relations, read from the forms in which people write them."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from personagraph.errors import OptionError
from personagraph.readers.chats import FormatError
from personagraph.readers.documents import encoding_of
from personagraph.relations import CUSTOM, Relation, RelationTable, from_columns, marked_values, words_of

Definition = Mapping[str, str | Mapping[str, Any]] | str | PathLike[str] | Relation
Definitions = Definition | Sequence[Definition]

MAX_TEXT_CHARS = 200  # of a description or a phrase
MAX_EXAMPLES = 200
MAX_EXAMPLE_CHARS = 500

_LISTS = ("groups", "ends", "implies")
_COLUMNS = ("description", "values", "object", "phrase", "inverse", *_LISTS)
_CHOICES = {"values": ("one", "many"), "object": ("text", "name", "number", "person", "none")}
_NAME = re.compile(r"[^\W\d_][\w-]{0,63}")
_NAME_RULE = "a name is a letter, then up to 63 letters, digits, _ or -, such as shoe_size"
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_VERBS = frozenset(
    """is was has had does can likes loves dislikes hates prefers wants needs owns uses plays wears drives rides takes
    speaks reads eats drinks avoids follows supports attends works lives studies knows keeps""".split()
)
_PREPOSITIONS = frozenset("about at by for from in of on since to until with".split())


def read_relations(
    definitions: Definitions, beside: Iterable[Relation] = (), replacing: Iterable[Relation] = ()
) -> tuple[Relation, ...]:
    """The relations in {name: description}, {name: {columns}}, a TOML file, or a list of these and of Relations.

    Raises OptionError unless they fit into one table with the built-in ones, those `beside` them, and those of
    `replacing` whose names they do not take.
    """
    relations = tuple(relation for definition in _listed(definitions) for relation in _relations(definition))
    names = {relation.name for relation in relations}
    RelationTable((*beside, *(each for each in replacing if each.name not in names), *relations))
    return relations


def _relations(definition: object) -> Iterator[Relation]:
    if isinstance(definition, Relation) and definition.is_own:
        yield definition
    elif isinstance(definition, Mapping):
        yield from map(_relation, definition, definition.values())
    elif isinstance(definition, str | PathLike):
        yield from _in_file(Path(definition))
    else:
        raise OptionError("relations must be {name: description}, {name: {columns}} or the path of a TOML file")


def _in_file(file: Path) -> list[Relation]:
    try:
        content = file.expanduser().read_bytes()
        tables = tomllib.loads(content.decode(encoding_of(content)).removeprefix("\ufeff"))
        if not tables:
            raise OptionError(
                'it defines no relation. Write a line such as: shoe_size = "the shoe size that they wear"'
            )
        return list(_relations(tables))
    except OptionError as error:
        raise OptionError(f"{file}: {error}") from None
    except OSError as error:
        raise OptionError(f"cannot read relations from {file}: {error.strerror}") from None
    except FormatError:
        raise OptionError(f"{file} is not text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise OptionError(f"{file} is not valid TOML: {error}") from None


def _relation(name: object, given: object) -> Relation:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise OptionError(f"{name!r} cannot name a relation: {_NAME_RULE}")
    keys = dict(given) if isinstance(given, Mapping) else {"description": given}
    try:
        examples = _examples(keys.pop("examples", ()))
        return from_columns(name, _columns(name, keys), examples)
    except OptionError as error:
        raise OptionError(f"relation {name!r}: {error}") from None


def _columns(name: str, keys: dict[str, object]) -> dict[str, str]:
    """A whole row, as relations.tsv would hold it. The defaults end no fact."""
    if unknown := [key for key in keys if key not in _COLUMNS]:
        raise OptionError(f"unknown key {unknown[0]!r}. The keys are {', '.join(_COLUMNS)} and examples.")
    row = {column: _cell(column, keys.get(column, "")) for column in _COLUMNS}
    if not any(map(str.isalnum, row["description"])):
        raise OptionError('the description is empty. Say what the value is, such as "the shoe size that they wear".')
    row["values"] = row["values"] or "many"
    row["object"] = row["object"] or ("person" if row["inverse"] else "text")
    row["phrase"] = row["phrase"] or _phrase(name)
    for column, choices in _CHOICES.items():
        row[column] = row[column].lower()
        if row[column] not in choices:
            raise OptionError(f"{column} must be one of {', '.join(choices)}, not {row[column]!r}")
    for column in ("description", "phrase"):
        if len(row[column]) > MAX_TEXT_CHARS:
            raise OptionError(f"the {column} has {len(row[column]):,} characters, over the limit of {MAX_TEXT_CHARS}")
    for group in row["groups"].split():
        if not _NAME.fullmatch(group):
            raise OptionError(f"{group!r} cannot name a group: {_NAME_RULE}")
    row["groups"] = f"{CUSTOM} {row['groups']}" + " people" * (row["object"] == "person")
    return row


def _cell(column: str, value: object) -> str:
    if column in _LISTS:
        return " ".join(_text(column, each) for each in _listed(value)).replace(",", " ")
    return _text(column, value)


def _examples(given: object) -> list[str]:
    examples = [_text("an example", each) for each in _listed(given)]
    if len(examples) > MAX_EXAMPLES:
        raise OptionError(f"{len(examples):,} examples are over the limit of {MAX_EXAMPLES}")
    for example in examples:
        if not marked_values(example)[0]:
            raise OptionError("an example is empty")
        if len(example) > MAX_EXAMPLE_CHARS:
            raise OptionError(f"an example has {len(example):,} characters, over the limit of {MAX_EXAMPLE_CHARS}")
    if examples and not any(marked_values(example)[1] for example in examples):
        raise OptionError('no example has a value. Put each value in square brackets: "I take a [size 9]."')
    return examples


def _listed(value: object) -> Iterable[object]:
    return value if isinstance(value, list | tuple) else [value]


def _text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise OptionError(f"{what} must be text in quotes, not {type(value).__name__}")
    text = " ".join(value.split())
    if found := _UNPRINTABLE.search(text):
        raise OptionError(f"{what} holds the character {found[0]!r}, which cannot be shown")
    return text


def _phrase(name: str) -> str:
    """Ana "has the shoe size" 9, but "plays instrument" cello and is "sober since" May."""
    words = words_of(name)
    return " ".join(words if words[0] in _VERBS or words[-1] in _PREPOSITIONS else ["has", "the", *words])
