"""Comparing words and names, whatever their spelling."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+(?:[-.][^\W_]+)*[+#]*")


def plain_words(text: str) -> list[str]:
    """The words of `text`, without case or accents."""
    text = text.casefold()
    return _WORD.findall(text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def goes_by(name: str, asked: str) -> bool:
    """Whether `asked` is `name` or its first word, in any case."""
    return asked.casefold() in (name.casefold(), *name.casefold().split()[:1])
