"""Conversations from values that are already in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from personagraph.conversation import Conversation
from personagraph.errors import InputError
from personagraph.readers.assembly import Assembler
from personagraph.readers.chats import Chat, FormatError
from personagraph.readers.documents import from_text
from personagraph.readers.formats import json_chats, messages, transcript
from personagraph.readers.options import Options, ReadLog

ConversationLike = str | Conversation | Mapping[str, Any] | Iterable[object]

_EXPECTED = (
    "no turn found. Expected a transcript with lines like 'Ana: Hello', or messages like"
    " {'role': 'user', 'content': 'Hello'}. For a file, use read(path)"
)


class _StrictLog(ReadLog):
    """A program that builds messages can write their times exactly, so nothing is guessed for it."""

    def warn(self, message: str) -> None:
        raise InputError(message)


def as_conversation(value: ConversationLike) -> Conversation:
    """One conversation from a transcript, a list of messages, or a dict with `turns` or `messages`.

    A str is always a transcript, never a path. A message is a dict, a Turn, a `(speaker, text)` pair, or an object of
    the OpenAI, Anthropic or LangChain libraries. Messages keep their text exactly, so that evidence can index it.
    """
    if isinstance(value, Conversation):
        conversations = [value] if value.turns else []
    else:
        assembler = Assembler(Options(ReadLog() if isinstance(value, str) else _StrictLog()))
        try:
            conversations = list(assembler.conversations(_chats(value), "conversation"))
        except FormatError as error:
            raise InputError(str(error)) from None
    if not conversations:
        raise InputError(_EXPECTED)
    return conversations[0]


def as_conversations(value: ConversationLike | Iterable[ConversationLike]) -> list[Conversation]:
    """One conversation, or several."""
    if isinstance(value, str | Conversation | Mapping) or not isinstance(value, Iterable):
        return [as_conversation(value)]
    items: list[Any] = list(value)
    are_messages = not items or any(not isinstance(each, Conversation) and messages.is_message(each) for each in items)
    return [as_conversation(items)] if are_messages else [as_conversation(each) for each in items]


def _chats(value: object) -> Iterable[Chat]:
    if isinstance(value, str):
        return transcript.chats(from_text(value, {}))
    if not isinstance(value, list | tuple) and messages.is_message(value):
        value = [value]
    elif isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        value = list(value)
    return [replace(chat, verbatim=True) for chat in json_chats(value)]
