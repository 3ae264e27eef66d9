"""Lists of messages: our JSON Lines, OpenAI's chat and Responses APIs, Anthropic's, and LangChain's."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

from personagraph.readers.chats import Chat, Entry, FormatError, Message, Record, Skip, Stamp
from personagraph.readers.fields import find_fields
from personagraph.readers.roles import role_of, speaker_of
from personagraph.readers.times import joined

_LISTS = ("turns", "messages", "conversation", "conversations", "dialogue", "dialog", "utterances", "segments", "chat")
_REPLY_LISTS = ("input", "output", "choices")
_TEXT_PARTS = frozenset({"text", "input_text", "output_text"})
_TOOL_WORDS = ("tool", "call", "mcp_", "reference")


def recognises(record: Record) -> bool:
    return _items(record) is not None


def chats(record: Record) -> Iterator[Chat]:
    items = _items(record)
    if items is None:
        raise FormatError(
            "expected 'turns' or 'messages', or a message with role and content or speaker and text,"
            f" but found the keys {list(record)!r:.200}"
        )
    entries = [_entry(fields, number) for number, item in enumerate(items, 1) for fields in _messages_in(item, number)]
    own = _fields(record)
    yield Chat(entries, _string(own.get("id")) or _string(own.get("conversation")), verbatim="turns" in record)


def conversation_of(message: object) -> str | None:
    """The conversation that a message on its own says it belongs to."""
    fields = _fields(_record(message) or {})
    return _string(fields.get("conversation")) if "text" in fields else None


def is_message(value: object) -> bool:
    """Whether a value is a single message and not a conversation."""
    if _is_pair(value):
        return True
    record = _record(value)
    if record is None or any(isinstance(record.get(key), list) for key in (*_LISTS, "chat_messages")):
        return False
    is_reply = "choices" in record or "output" in record
    is_typed = "type" in record and "mapping" not in record
    return is_typed or not _fields(record).keys().isdisjoint({"speaker", "role"}) or (is_reply and record is not value)


def text_of(content: object) -> str | Skip:
    """The words in a message's content, or the reason why there are none."""
    if isinstance(content, str | int | float):
        return _string(content) or ""
    parts = content if isinstance(content, list | tuple) else [content]
    records = [{"text": part} if isinstance(part, str) else _record(part) or {} for part in parts]
    kinds = [str(part.get("type", "reasoning" if part.get("thought") else "text")) for part in records]
    texts = [part.get("text") for part, kind in zip(records, kinds, strict=True) if kind in _TEXT_PARTS]
    text = "\n".join(text for text in texts if isinstance(text, str) and text)
    return text or _skip_of(" ".join(kinds)) or Skip.NO_TEXT


def _items(record: Record) -> list[Any] | None:
    lowered = {str(key).casefold(): value for key, value in record.items()}
    for key in _LISTS:
        if isinstance(items := lowered.get(key), list | tuple):
            return list(items)
    replies = [lowered[key] for key in _REPLY_LISTS if isinstance(lowered.get(key), list)]
    asked = [{"role": "user", "content": lowered["input"]}] if isinstance(lowered.get("input"), str) else []
    return [*asked, *(item for items in replies for item in items)] if replies or asked else None


def _is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(isinstance(part, str) for part in value)


def _record(value: object) -> Record | None:
    return value if isinstance(value, Mapping) else getattr(value, "__dict__", None)


def _messages_in(item: Any, number: int) -> list[dict[str, Any]]:
    """An item's fields. A whole API response stands for the messages in it."""
    if _is_pair(item):
        return [_fields({"role" if item[0].islower() else "speaker": item[0], "text": item[1]})]  # Ai is a name
    record = _record(item)
    if record is None:
        raise FormatError(f"message {number} should have role and content, or speaker and text, but is {item!r:.60}")
    for key in ("choices", "output"):
        if isinstance(replies := record.get(key), list) and "type" not in record:
            return [_fields(_unwrapped(_record(reply) or {})) for reply in replies[: 1 if key == "choices" else None]]
    return [_fields(_unwrapped(record))]


def _unwrapped(record: Record) -> Record:
    """An OpenAI choice and LangChain's two saved forms each hold their message under one key."""
    inner = (_record(record.get(key)) for key in ("message", "data", "kwargs") if key in record)
    return next((message for message in inner if message and "content" in message), record)


def _fields(record: Record) -> dict[str, Any]:
    fields = {field: record[key] for field, key in _keys(tuple(record))}
    if "parts" in record:
        fields.setdefault("text", record["parts"])
    fields["type"] = record.get("type")
    fields["calls"] = record.get("tool_calls") or record.get("function_call")
    return fields


@lru_cache(maxsize=256)
def _keys(keys: tuple[Any, ...]) -> list[tuple[str, Any]]:
    found = find_fields([str(key) for key in keys])
    # Our own name for a field wins over its synonyms, which are then only unknown keys.
    return [(field, field if field in keys else keys[positions[0]]) for field, positions in found.items()]


def _entry(fields: dict[str, Any], number: int) -> Entry:
    kind = (_string(fields["type"]) or "").removesuffix("MessageChunk")
    word = _string(fields.get("role")) or (kind if role_of(kind) else "")
    speaker = _name(fields.get("speaker"))
    role = role_of(word)
    if isinstance(role, Skip):
        return role
    if not (speaker or word):
        if skip := _skip_of(kind):
            return skip
        raise FormatError(f"message {number} has no speaker or role")
    if "text" not in fields and role != "assistant":
        raise FormatError(f"message {number} has no text or content")
    if isinstance(content := fields.get("text"), Mapping) and content.keys().isdisjoint({"type", "text"}):
        raise FormatError(f"the text of message {number} should be a string or a list of parts")
    text = "" if content is None and not fields["calls"] else text_of(content)
    if isinstance(text, Skip) or not (text or speaker):
        return Skip.TOOL if fields["calls"] else text or Skip.NO_TEXT
    return Message(
        speaker or speaker_of(word),
        text,
        role,
        _stamp(fields.get("date"), fields.get("time")),
        _string(fields.get("id")),
        _string(fields.get("reply_to")),
        _string(fields.get("speaker_id")),
    )


def _skip_of(kind: str) -> Skip | None:
    if any(word in kind for word in _TOOL_WORDS):
        return Skip.TOOL
    return Skip.REASONING if "thinking" in kind or "reasoning" in kind or kind == "compaction" else None


def _name(speaker: object) -> str:
    if isinstance(speaker, Mapping):
        speaker = speaker.get("name") or speaker.get("role") or speaker.get("id")
    return (_string(speaker) or "").strip()


def _string(value: object) -> str | None:
    """NaN, which pandas puts in a gap, is no value, and its 12.0 is 12."""
    if isinstance(value, float):
        return None if math.isnan(value) else str(value).removesuffix(".0")
    return str(value) if isinstance(value, str | int) else None


def _stamp(day: object, time: object) -> Stamp | None:
    if isinstance(stamp := time or day, datetime):
        return stamp
    return None if stamp is None else joined(str(day or ""), str(time or ""))
