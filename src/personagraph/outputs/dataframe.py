"""A pandas DataFrame: a row for each fact."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from personagraph.conversation import Conversation
from personagraph.errors import MissingExtraError
from personagraph.facts import Fact
from personagraph.outputs.rows import COLUMNS, row

if TYPE_CHECKING:
    from pandas import DataFrame


def dataframe(facts: Iterable[Fact], conversation: Conversation | None) -> "DataFrame":
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise MissingExtraError("pandas is not installed. Run: pip install pandas") from error

    frame = pandas.DataFrame([row(conversation, fact) for fact in facts], columns=list(COLUMNS))
    # Every frame has the same types, even one with no rows or no times, so that frames concatenate.
    types = dict.fromkeys(COLUMNS, "string") | {"past": "bool", "inferred": "bool", "score": "float64"}
    return frame.astype(types | dict.fromkeys(("since", "until"), "datetime64[us, UTC]"))
