"""A pandas DataFrame: a row for each fact."""

from typing import TYPE_CHECKING

from personagraph.errors import MissingExtraError
from personagraph.outputs.rows import COLUMNS, row
from personagraph.results import Facts

if TYPE_CHECKING:
    from pandas import DataFrame


def dataframe(facts: Facts) -> "DataFrame":
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise MissingExtraError("pandas is not installed. Run: pip install pandas") from error

    frame = pandas.DataFrame([row(facts.conversation, fact) for fact in facts], columns=list(COLUMNS))
    # Every frame has the same types, even one with no rows or no times, so that frames concatenate.
    types = dict.fromkeys(COLUMNS, "string") | {"past": "bool", "inferred": "bool", "score": "float64"}
    return frame.astype(types | dict.fromkeys(("since", "until"), "datetime64[us, UTC]"))
