"""Slack's export: a folder for each channel with a file for each day, beside lists of the users and channels."""

import html
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field

from personagraph.readers.chats import Chat, Entry, Message, Record, Schema, Skip, first_in
from personagraph.readers.markup import with_long_quote_marked

_USER_LISTS = ("users.json", "org_users.json")
_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json")
INDEXES = (*_USER_LISTS, *_CHANNEL_LISTS)

_SPOKEN_SUBTYPES = frozenset({None, "thread_broadcast", "reply_broadcast", "file_share", "me_message"})
_SKIPPED_SUBTYPES = {
    "bot_message": Skip.INTEGRATION,
    "message_changed": Skip.BRANCH,
    "message_deleted": Skip.DELETED,
    "tombstone": Skip.DELETED,
}
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_ESCAPE = re.compile(r"&(?:amp|lt|gt);")
_EMOJI = re.compile(r"(?<![^\W_])(:[a-z0-9_+-]{1,60}:)(?::skin-tone-\d:)?")


class _Profile(Schema):
    display_name: str | None = None
    real_name: str | None = None


class _User(Schema):
    id: str
    name: str | None = None
    real_name: str | None = None
    is_bot: bool | None = None
    profile: _Profile | None = None

    @property
    def shown_name(self) -> str:
        profile = self.profile or _Profile()
        return profile.display_name or profile.real_name or self.real_name or self.name or self.id


class _Channel(Schema):
    id: str
    name: str | None = None


class _Message(Schema):
    subtype: str | None = None
    ts: str = Field(pattern=r"^[0-9]{1,12}(\.[0-9]+)?$")
    thread_ts: str | None = None
    user: str | None = None
    user_profile: _Profile | None = None
    bot_id: str | None = None
    text: str | None = None


class _Messages(Schema):
    messages: list[_Message]


@dataclass(frozen=True)
class Workspace:
    users: MutableMapping[str, _User] = field(default_factory=dict)
    channels: Mapping[str, _Channel] = field(default_factory=dict)


def recognises(record: Record) -> bool:
    first = first_in(record, "messages")
    return "ts" in first and first.get("type") == "message"


def chats(record: Record) -> Iterator[Chat]:
    """A day's file on its own, or a page of the API's history."""
    yield Chat(_entries(record, Workspace()))


def workspace(indexes: Mapping[str, list[Any]]) -> Workspace:
    users = [_User.of(user) for name in _USER_LISTS for user in indexes.get(name, [])]
    channels = [_Channel.of(channel) for name in _CHANNEL_LISTS for channel in indexes.get(name, [])]
    return Workspace({user.id: user for user in users}, {channel.id: channel for channel in channels})


def channel(name: str, messages: list[Any], workspace: Workspace) -> Chat:
    channel_id = next((channel.id for channel in workspace.channels.values() if channel.name == name), None)
    return Chat(_entries({"messages": messages}, workspace), channel_id)


def _entries(record: Record, workspace: Workspace) -> list[Entry]:
    messages = sorted(_Messages.of(record).messages, key=lambda message: float(message.ts))
    # Guests from other workspaces are named only in their own messages.
    profiles = {message.user: message.user_profile for message in messages if message.user_profile}
    senders = {key: _User(id=key, profile=profiles.get(key)) for key in {message.user for message in messages} if key}
    known = Workspace(ChainMap(workspace.users, senders), workspace.channels)
    return list(_threaded(_entry(message, known) for message in messages))


def _threaded(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Slack links each reply to its thread's first message, but a "yes" answers the latest."""
    latest: dict[str, str | None] = {}
    for entry in entries:
        if isinstance(entry, Message) and (thread := entry.reply_to):
            yield replace(entry, reply_to=latest.get(thread, thread))
            latest[thread] = entry.id
        else:
            yield entry


def _entry(message: _Message, workspace: Workspace) -> Entry:
    if message.subtype not in _SPOKEN_SUBTYPES:
        return _SKIPPED_SUBTYPES.get(message.subtype or "", Skip.SYSTEM)
    if not message.user:
        return Skip.INTEGRATION
    user = workspace.users[message.user]
    return Message(
        user.shown_name,
        _plain(message.text or "", workspace),
        "assistant" if user.is_bot or message.bot_id or user.id == "USLACKBOT" else "person",
        message.ts,
        message.ts,
        message.thread_ts if message.thread_ts != message.ts else None,
        user.id,
    )


def _plain(text: str, workspace: Workspace) -> str:
    text = _REFERENCE.sub(lambda reference: _shown(*reference.groups(""), workspace=workspace), text)
    text = _EMOJI.sub(_emoji, _ESCAPE.sub(lambda escape: html.unescape(escape[0]), text))
    return with_long_quote_marked(text)


def _shown(sign: str, target: str, label: str, *, workspace: Workspace) -> str:
    if sign == "@":
        return f"@{workspace.users[target].shown_name if target in workspace.users else label or target}"
    if sign == "#":
        return f"#{label or (target in workspace.channels and workspace.channels[target].name) or target}"
    return label or (f"@{target}" if sign else target)


def _emoji(code: re.Match[str]) -> str:
    import emoji

    return emoji.emojize(code[1], language="alias")
