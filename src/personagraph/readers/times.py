"""Times, however a file spells them."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise

from personagraph.readers.chats import Stamp
from personagraph.readers.options import DateOrder, Options

DATE = r"\d{1,4}[./\-年년] ?\d{1,2}[./\-月월] ?\d{1,4}[.日일]?"
TIME_OF_DAY = r"\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?"

_DATE = re.compile(DATE)
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_TIME_OF_DAY = re.compile(TIME_OF_DAY)
_PRECISE_TIME = re.compile(r"\d\d?:\d\d[\d:.,]*[ a-zA-Z]*(?:[+-]\d\d:?\d\d)?")
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"(?!(?:19|20)\d{6}$)\d{1,19}(?:[.,]\d+)?")  # but not a date like 20260302
_OFFSET = re.compile(r"[\d:.,]{1,9}:\d\d?(?:[.,]\d+)?(?: ?[ap]m)?", re.IGNORECASE)
_ZONE = re.compile(r"(?:[+-]\d\d:?\d\d|Z|\b[A-Z]{2,3}[TC])$")
# dateutil takes GMT+0200 the POSIX way, for two hours behind; JavaScript, which writes it, means ahead.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$")
_BEFORE_NOON = re.compile(r"a\.?\s?m\b|vorm|morgens|manhã|madrugada|오전|上午|凌晨|清晨|早上|午前|ص|öö|π\.μ|\bsa\b")
_AFTER_NOON = re.compile(r"p\.?\s?m\b|nachm|mittags|abends|tarde|noite|오후|下午|中午|晚上|傍晚|午後|م|ös|μ\.μ|\bch\b")
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's times are local
_SPREADSHEET_DAYS = range(30_000, 60_000)  # 1982 to 2064
_FIRST_UNIX_TIME = 1e8  # 1973; smaller numbers are offsets into a recording
_LAST_UNIX_TIME = 1e11  # larger numbers count fractions of a second
_YEARS = range(1900, 2200)


class Clock:
    """Reads one file's times. The order of day and month, once settled, holds for the whole file."""

    def __init__(self, options: Options, warn: Callable[[str], None]) -> None:
        self._timezone = options.timezone
        self._order = options.date_order
        self._warn = warn
        self._has_warned = False
        self._counts_days = False

    def settle(self, stamps: list[Stamp]) -> None:
        """Learn from all of `stamps` what one alone cannot tell."""
        self._counts_days = all(int(_number(stamp) or 0) in _SPREADSHEET_DAYS for stamp in stamps)
        if self._order is None:
            dates = [found for stamp in stamps if isinstance(stamp, str) and (found := _YEAR_LAST.match(stamp.strip()))]
            if dates:
                self._order = self._order_of(dates)

    def read(self, stamp: Stamp | None) -> datetime | None:
        try:
            moment = None if stamp is None else self._parse(stamp)
            if moment and moment.year not in _YEARS:
                raise ValueError(moment)
        except (ValueError, OverflowError, OSError):
            if not self._has_warned:
                hint = " See --date-order." if _YEAR_LAST.match(str(stamp)) else ""
                self._warn(f"cannot read the time {stamp!r:.60}. Write times like 2026-03-02 14:30.{hint}")
            self._has_warned = True
            return None
        return moment.replace(tzinfo=self._timezone) if moment and not moment.tzinfo else moment

    def _order_of(self, dates: list[re.Match[str]]) -> DateOrder:
        first = dates[0]
        day_first = sum(int(found[1]) > 12 for found in dates)
        month_first = sum(int(found[3]) > 12 for found in dates)
        if day_first or month_first:
            return "dmy" if day_first >= month_first else "mdy"
        if first[2] == ".":
            return "dmy"
        looks_american = first.string.endswith(("AM", "PM")) or (len(first[1]) == 1 and "m" not in first.string)
        orders: list[DateOrder] = ["mdy", "dmy"] if looks_american else ["dmy", "mdy"]
        order = min(orders, key=lambda order: _disorder(dates, order))
        if unclear := next((found[0] for found in dates if int(found[1]) != int(found[3])), None):
            self._warn(
                f"dates such as {unclear} do not tell day from month, and were read with the"
                f" {'day' if order == 'dmy' else 'month'} first. Settle it with --date-order dmy or --date-order mdy."
            )
        return order

    def _parse(self, stamp: Stamp) -> datetime | None:
        if isinstance(stamp, datetime):
            return stamp
        if (number := _number(stamp)) is not None:
            return self._from_number(number)
        text = str(stamp).strip()
        if not text or _OFFSET.fullmatch(text):
            return None
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _from_spelling(text, self._order or "dmy")

    def _from_number(self, number: float) -> datetime | None:
        if self._counts_days:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        while number >= _LAST_UNIX_TIME:
            number /= 1000
        return datetime.fromtimestamp(number, UTC) if number >= _FIRST_UNIX_TIME else None


def joined(day: str, time_of_day: str) -> str:
    """One stamp from a date and a time that are given apart, unless the time is a whole stamp already."""
    is_whole = sum(map(str.isdigit, time_of_day)) > 6 and not _PRECISE_TIME.fullmatch(time_of_day.strip())
    return time_of_day if is_whole else f"{day} {time_of_day}".strip()


def _number(stamp: Stamp) -> float | None:
    text = "" if isinstance(stamp, datetime) else str(stamp).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _disorder(dates: Iterable[re.Match[str]], order: DateOrder) -> tuple[int, int]:
    """How often the dates go back, then how far they travel: the right order gives the calmer calendar."""
    day, month = (1, 3) if order == "dmy" else (3, 1)
    days = [int(found[4]) * 372 + int(found[month]) * 31 + int(found[day]) for found in dates]
    steps = [later - earlier for earlier, later in pairwise(days)]
    return sum(step < 0 for step in steps), sum(map(abs, steps))


def _from_spelling(text: str, order: DateOrder) -> datetime:
    found = _DATE.search(text)
    if not found:
        return _from_words(text)
    day, rest = _date(found[0], order), f"{text[: found.start()]} {text[found.end() :]}".strip()
    if _ZONE.search(rest):
        return _from_words(f"{day} {rest}")
    return datetime.combine(day, _time_of_day(rest))


def _date(text: str, order: DateOrder) -> date:
    numbers = _DIGITS.findall(text)
    parts = dict(zip("ymd" if len(numbers[0]) == 4 else order, map(int, numbers), strict=True))
    year = parts["y"] if parts["y"] >= 100 else parts["y"] + (2000 if parts["y"] < 69 else 1900)
    return date(year, parts["m"], parts["d"])


def _time_of_day(text: str) -> time:
    found = _TIME_OF_DAY.search(text)
    if not found and _DIGITS.search(text):
        raise ValueError(text)
    hour, minute, second, *_ = *map(int, _DIGITS.findall(found[0] if found else "")), 0, 0, 0
    if _AFTER_NOON.search(text.lower()):
        hour = hour % 12 + 12
    elif hour == 12 and _BEFORE_NOON.search(text.lower()):
        hour = 0
    return time(hour, minute, second)


def _from_words(text: str) -> datetime:
    from dateutil import parser

    # The parser takes what a text lacks from `default`; year 4 then shows that the text named no year.
    return parser.parse(_NAMED_OFFSET.sub("", text), default=datetime(4, 1, 1), tzinfos=_zone_seconds)  # noqa: DTZ001


def _zone_seconds(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600
