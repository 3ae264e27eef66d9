"""Card numbers, keys and passwords, which are masked before a turn is stored or put in a report."""

import re
from collections.abc import Iterable, Iterator

from personagraph.conversation import Turn
from personagraph.masking import MASK, masked

_KIND = r"""(?<![a-z])
    (?: pass(?:word|code|phrase|wd) | pwd? | pin | cv[vc]2? | ssn | (?:seed|recovery)[ ]phrase
      | (?:api|access|secret|private|auth|client|licen[cs]e)[ _-]?(?:key|token|secret)
      | (?:security|verification|door|alarm|access|backup)[ ]code | (?:token|secret)(?=["']?[ ]?[:=]) )
    (?![a-z])"""
_WHICH = r"(?:[ ](?:for|on|of|at|number|code)(?:[ ][\w'.@-]{1,40}){0,4}?)?"  # "password for the wifi"
_REST_OF_CLAUSE = r"\S+(?:(?<![.,;!?])[ ](?!(?:and|but|so|i|i'm)\b)\S+){0,23}"
_SECRETS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"(?<!\d) (\d(?:[ \xa0.-]?\d){12,18} | \d{3}-\d\d-\d{4}) (?!\d)",
        r"(-----BEGIN[A-Z ]{0,20}PRIVATE[ ]KEY-----.*?(?:-----END[A-Z ]{0,32}-----|\Z))",
        r"(?<![\w-]) ((?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|hf)[-_][\w-]{12,} | (?-i:AKIA[A-Z\d]{16}))",
        r"(?<![\w+/=-]) (?=[a-z_+/=-]*+\d) (?=[\d_+/=-]*+[a-z]) (?=[\w+/=-]*?[a-z\d]{16}) ([\w+/=-]{20,})",
        r"://[^\s:/@]{0,100}: ([^\s@]{1,200}) @",
        r"\bbearer[ ] ([\w.+/=-]{16,})",
        rf"""{_KIND} {_WHICH} (?:["']?[ ]?[:=] | [ ](?:is|was|to)\b:? | ['’]s\b) \s* ({_REST_OF_CLAUSE})""",
        rf"{_KIND} [ ] ([^\s\d]{{0,64}}\d\S*)",
        rf"(?<!\S) (?!(?:what|this|that|here|it)\b) (\S++) [ ]is[ ](?:my|our|the)[ ](?:\w{{1,20}}[ ])? {_KIND}",
    )
]
_ASKS_FOR_ONE = re.compile(_KIND, re.VERBOSE | re.IGNORECASE)
_LEAST_ECHO_CHARS = 4
_MOST_ECHOES = 20


def without_credentials(turn: Turn) -> tuple[Turn, list[str]]:
    """`turn` with its credentials masked, and what they were."""
    found = []

    def mask(match: re.Match[str]) -> str:
        found.append(match[1].strip("\"'.,;!?"))
        start, end = (at - match.start() for at in match.span(1))
        return match[0][:start] + MASK * (end - start) + match[0][end:]

    text = turn.text
    for pattern in _SECRETS:
        text = pattern.sub(mask, text)
    return turn.model_copy(update={"text": text}), found


def without_replies(turns: Iterable[tuple[Turn, list[str]]]) -> Iterator[Turn]:
    """Mask what only the turn before shows to be a credential: an echo of one, or one word when asked for one."""
    previous, given = "", list[str]()
    for turn, found in turns:
        words = turn.text.split(maxsplit=1)
        answer = words if len(words) == 1 and _ASKS_FOR_ONE.search(previous) else []
        phrases = [phrase for phrase in (*given[:_MOST_ECHOES], *answer) if len(phrase) >= _LEAST_ECHO_CHARS]
        yield turn.model_copy(update={"text": masked(turn.text, phrases)}) if phrases else turn
        previous, given = turn.text, found + answer
