"""What a user's memory must recognise without holding the words."""

import hashlib
import json
import re
import secrets

from personagraph.words import plain_words

_DIGEST_BYTES = 16
_WORD = re.compile(r"[^\W_]+")


class Marks:
    """A set of hashes under the user's own key: of hidden phrases, forgotten statements and the user's names."""

    def __init__(self, key: bytes | None = None, packed: bytes = b"") -> None:
        self.key = key or secrets.token_bytes(32)
        self._digests = {packed[at : at + _DIGEST_BYTES] for at in range(0, len(packed), _DIGEST_BYTES)}

    def __len__(self) -> int:
        return len(self._digests)

    def __contains__(self, digest: bytes) -> bool:
        return digest in self._digests

    def __bytes__(self) -> bytes:
        return b"".join(self._digests)

    def digest(self, *parts: str | None) -> bytes:
        return hashlib.blake2b(json.dumps(parts).encode(), key=self.key, digest_size=_DIGEST_BYTES).digest()

    def add(self, digest: bytes) -> None:
        self._digests.add(digest)

    def hide(self, phrase: str) -> None:
        """Each opening of the phrase is marked too, so that a search can stop at the first word that differs."""
        words = [_singular(word) for word in _WORD.findall(phrase)]
        self._digests |= {self.digest("opens", *words[:length]) for length in range(1, len(words) + 1)}
        self.add(self.digest("hidden", *words))

    def hidden_in(self, text: str) -> dict[str, bytes]:
        """The hidden phrases in `text`, as it spells them, each with its mark."""
        matches = list(_WORD.finditer(text)) if self._digests else []
        words = [_singular(match[0]) for match in matches]
        found = {}
        for first in range(len(words)):
            last = first
            while last < len(words) and self.digest("opens", *words[first : last + 1]) in self:
                if (mark := self.digest("hidden", *words[first : last + 1])) in self:
                    found[text[matches[first].start() : matches[last].end()]] = mark
                last += 1
        return found

    def of_name(self, kind: str, name: str) -> bytes:
        return self.digest(kind, *(plain_words(name) or [name]))


def _singular(word: str) -> str:
    return word.casefold().removesuffix("s") if len(word) > 3 else word.casefold()
