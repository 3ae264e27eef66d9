"""What the model says of each slot of a window."""

from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar, get_args

from personagraph.facts import Status

STATUSES: tuple[Status, ...] = get_args(Status)
MAX_SUBJECT_WORDS = 8

Array = TypeVar("Array")


class Flag(IntEnum):
    BEGINS_OBJECT = 0
    SECOND_RELATION = 1
    SECOND_SUBJECT = 2
    ENDS_OBJECT = 3


class Tags(NamedTuple, Generic[Array]):
    """One row for each slot. All but `relation` and `subject_length` mean something only on an object's words."""

    relation: Array  # column 0 is "no fact"
    flags: Array
    status: Array
    subject: Array  # points to the subject's last slot
    subject_length: Array  # how many more words a subject that ends here has


class Glance(NamedTuple, Generic[Array]):
    """What the lower layers make of a window."""

    words: Array  # each token's embedding
    states: Array  # for each token
    gate: Array  # for each slot, how likely it is to be in the object of a built-in relation


class Output(NamedTuple, Generic[Array]):
    """All that the network says of a window, a row for each slot."""

    tags: Tags[Array]
    features: Array  # times a described relation's vector, the logit that the slot is in its object
    vectors: Array  # for a relation whose objects are like this slot; a description's is that of its marker


OUTPUT_NAMES = (*Tags._fields, *Output._fields[1:])  # of the upper ONNX graph
