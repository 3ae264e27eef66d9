"""The unit of work: a few seconds' worth of conversations, with what the reader noted among them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from personagraph.conversation import Conversation
from personagraph.errors import InputError
from personagraph.readers import ReadLog

PACKET_TURNS = 400
PACKET_CHARS = 40_000


@dataclass
class Packet:
    """Notes travel with the conversations, so a task that is run again cannot double them."""

    source: str
    conversations: list[str] = field(default_factory=list)  # as JSON, which is quicker to pass than objects
    turns: int = 0
    chars: int = 0
    warnings: list[str] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


class Packer(ReadLog):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._packet = Packet(source, skipped=self.skipped)

    def packets(self, read: Callable[[ReadLog], Iterable[Conversation]]) -> Iterator[Packet]:
        for conversation in read(self):
            packet = self._packet
            packet.conversations.append(conversation.model_dump_json())
            packet.turns += len(conversation.turns)
            packet.chars += sum(len(turn.text) for turn in conversation.turns)
            if packet.turns >= PACKET_TURNS or packet.chars >= PACKET_CHARS:
                yield packet
                self.skipped = Counter()
                self._packet = Packet(packet.source, skipped=self.skipped)
        yield self._packet

    def warn(self, message: str) -> None:
        self._packet.warnings.append(message)

    def fail(self, error: InputError) -> None:
        self._packet.rejections.append(str(error))
