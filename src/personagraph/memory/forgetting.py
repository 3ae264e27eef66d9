"""Forgetting a fact, a person or a conversation."""

from collections import defaultdict
from collections.abc import Callable, Collection

from personagraph.errors import OptionError
from personagraph.facts import Evidence, Fact, Statement
from personagraph.kinship import SINGULARS
from personagraph.masking import MASK, HiddenPhrases, masked
from personagraph.memory.account import Account, Kept, Said, Thread
from personagraph.memory.concealment import Concealment, reworded
from personagraph.memory.naming import USER, renamed, who_is_who
from personagraph.mentions import description, first_owner, is_description, is_or_is_owned_by
from personagraph.profile import called, people_in
from personagraph.relations import RelationTable
from personagraph.settling import settle
from personagraph.settling.rules import turn_of
from personagraph.words import goes_by

# Where May or Austin is not the person of that name.
_PLACES_AND_DATES = frozenset(
    """birthday favorite_season place_origin live_in_citystatecountry international_exp like_goto favorite_place
    attend_school employed_by_company""".split()
)
# Whose object may be a person's noun, as in "has siblings: sister". A teacher's profession is not their teacher.
_SPEAKING_OF_SOMEONE = frozenset(
    "have_children have_sibling have_family relationship live_with raised_by get_along fall_out".split()
)


def forget_fact(account: Account, fact: Fact) -> None:
    statements, relations = account.statements(), account.relations
    who = who_is_who(statements, relations)
    names = fact.relation, relations[fact.relation].inverse, *relations.alike(fact.relation)
    people = set(map(who, people_in(fact, relations)))
    stating = [
        each
        for each in statements
        if each.relation in names
        and set(map(who, people_in(each, relations))) == people
        and _states(each, fact, who, relations)
    ]
    # The model may give the same words two relations, such as a hobby and a liking, or a built-in one and the user's.
    claims = {(turn_of(each), each.subject, each.object) for each in stating}
    words = HiddenPhrases(stating)
    twins = [
        each
        for each in statements
        if (turn_of(each), each.subject, each.object) in claims
        or (who(each.subject) in people and words.has_twin(each))
    ]
    # From "I moved to Portland" it may also conclude that the Denver of an earlier turn is past.
    news = {(turn_of(each), each.subject, each.relation) for each in stating if each.status == "present"}
    conclusions = [
        each
        for each in statements
        if (turn_of(each), each.subject, each.relation) in news
        and each.status != "present"
        and each.object not in each.quote.text
    ]
    _erase(account, twins, also=[*conclusions, *_corrected(statements, {*twins, *conclusions}, fact, relations)])


def forget_person(account: Account, asked: str) -> None:
    """Their facts go, with every statement that names them: "Priya's husband", or "lives with Priya"."""
    statements, person = account.statements(), renamed(asked, account.marks)
    mentions = {name for each in statements for name in (*people_in(each, account.relations), each.quote.speaker)}
    if person.casefold() in SINGULARS and not any(goes_by(name, person) for name in mentions):
        asked = person = description(USER, person.casefold())
    who = who_is_who(statements, account.relations, person)
    meant = (
        {who(name) for name in mentions if name.casefold() == person.casefold()}
        or {who(name) for name in mentions if goes_by(name, person)}
        or called(settle(statements, account.relations), person)
        or {who(person) if is_description(person) else person}
    )
    if len(meant) > 1:
        raise OptionError("several people have that first name. Give the whole name.")
    [them] = meant
    spellings = {asked, *(name for name in mentions if who(name) == them)}
    names = {name for name in spellings if name.casefold() != USER and not is_description(name)}
    others = [name for name in mentions if who(name) != them]
    names |= {first for name in names for first in name.split()[:1] if not any(goes_by(each, first) for each in others)}
    descriptions = {name.casefold() for name in {person, *spellings} - names}

    def is_theirs(statement: Statement) -> bool:
        people = people_in(statement, account.relations)
        if any(is_or_is_owned_by(who(name), them) or first_owner(name) in names for name in people):
            return True
        described = description(who(statement.subject), statement.object).casefold()
        if statement.relation in _SPEAKING_OF_SOMEONE and described in descriptions:
            return True
        spelt = {f"{name}'s" for name in names} if statement.relation in _PLACES_AND_DATES else names
        return len(people) == 1 and masked(statement.object, spelt) != statement.object

    _erase(account, list(filter(is_theirs, statements)), names)


def forget_conversation(account: Account, conversation_id: str) -> None:
    def emptied(thread: Thread) -> Thread:
        return Thread(id=None, length=thread.length) if thread.id == conversation_id else thread

    account.revise_threads(emptied)
    _erase(account, [each for each in account.statements() if each.quote.conversation == conversation_id])


def _corrected(
    statements: list[Statement], gone: set[Statement], fact: Fact, relations: RelationTable
) -> list[Statement]:
    """The slips that `fact` put right. They were never true, so they must not hold again without it."""
    known = {each.id for each in settle(statements, relations)}
    revived = {
        (quote.conversation, quote.turn, each.object)
        for each in settle([each for each in statements if each not in gone], relations)
        if each.id not in known and (each.subject, each.relation) == (fact.subject, fact.relation)
        for quote in each.evidence
    }
    return [each for each in statements if each.relation == fact.relation and (*turn_of(each), each.object) in revived]


def _states(statement: Statement, fact: Fact, who: Callable[[str], str], relations: RelationTable) -> bool:
    """Whether `statement` tells of the fact, in any spelling and from either side: the two then settle into one."""
    is_cited = turn_of(statement) in {(quote.conversation, quote.turn) for quote in fact.evidence}
    pair = [
        Statement(
            subject=who(each.subject),
            relation=each.relation,
            object=who(each.object) if len(people_in(each, relations)) == 2 else each.object,
            # What is past may be named in short, which only the fact's own evidence can be trusted to do.
            status="past" if turn and is_cited and statement.status == "past" else "present",
            evidence=(statement.quote.model_copy(update={"turn": turn, "text": ""}),),
        )
        for turn, each in enumerate[Fact | Statement]((fact, statement))
    ]
    return len(settle(pair, relations)) == 1


def _erase(
    account: Account, statements: list[Statement], names: Collection[str] = (), also: Collection[Statement] = ()
) -> None:
    """Delete `statements` and mask their words. Those in `also` are only deleted."""
    gone = {*statements, *also}
    quotes: dict[tuple[str | None, int], list[Evidence]] = defaultdict(list)
    for statement in statements:
        for quote in statement.evidence:
            quotes[quote.conversation, quote.turn].append(quote)
    concealment = Concealment(account.marks, statements, {*names, *(word for name in names for word in name.split())})

    def revised(kept: Kept) -> Statement | None:
        if kept.statement in gone:
            account.marks.add(kept.mark)
            return None
        evidence = tuple(
            quote.model_copy(update={"speaker": masked(quote.speaker, names)}) for quote in kept.statement.evidence
        )
        return concealment.statement(kept.statement.model_copy(update={"evidence": evidence}))

    def blotted(thread: Thread) -> Thread:
        context = (
            _without_quotes(said, quotes[thread.id, said.number])
            for said in thread.context
            if masked(said.turn.speaker, names) == said.turn.speaker
        )
        return concealment.thread(thread.model_copy(update={"context": tuple(context)}))

    account.revise_statements(revised)
    account.revise_threads(blotted)


def _without_quotes(said: Said, quotes: list[Evidence]) -> Said:
    text = said.turn.text
    for quote in quotes:
        text = text[: quote.start] + MASK * len(text[quote.start : quote.end]) + text[quote.end :]
    return reworded(said, text)
