"""How a person with no name is written: by their owner and their role, as in "Ana's sister"."""

_OWNS = "'s "


def description(owner: str, role: str) -> str:
    return f"{owner}{_OWNS}{role}"


def owner_and_role(mention: str) -> tuple[str, str] | None:
    """For "Ana's sister's boss", they are "Ana's sister" and "boss". A name has none."""
    owner, _, role = mention.rpartition(_OWNS)
    return (owner, role) if owner and role else None


def is_description(mention: str) -> bool:
    return owner_and_role(mention) is not None


def first_owner(mention: str) -> str:
    """The name that a description begins with. For a name, that is the name."""
    return mention.partition(_OWNS)[0]


def is_or_is_owned_by(mention: str, person: str) -> bool:
    return mention == person or mention.startswith(person + _OWNS)
