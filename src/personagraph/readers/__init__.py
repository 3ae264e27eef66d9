"""Conversations from the files and values that people have.

file -> text (documents.py) or JSON (records.py) -> a format's Chat (formats/) -> Conversation (assembly.py)
"""

from personagraph.readers.options import DateOrder, ReadLog
from personagraph.readers.reading import INPUT_FORMATS, read
from personagraph.readers.values import ConversationLike, as_conversation, as_conversations

__all__ = ["INPUT_FORMATS", "ConversationLike", "DateOrder", "ReadLog", "as_conversation", "as_conversations", "read"]
