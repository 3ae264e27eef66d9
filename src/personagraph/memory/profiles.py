"""Users' statements, settled. The latest profiles are kept, so that a long history is not settled on every call."""

from datetime import datetime
from threading import Lock

from personagraph.facts import Changes, Statement
from personagraph.memory.account import Account
from personagraph.profile import Profile, Selection
from personagraph.results import Facts
from personagraph.settling.ledger import changes_between

_PROFILES_KEPT = 256


class Profiles:
    """A profile is kept with its revision, so that no write by another process or rollback leaves it stale."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._kept: dict[str, tuple[bytes, Profile]] = {}
        self._lock = Lock()

    def facts(self, account: Account) -> Facts:
        profile = self._take(account) or self._settled(account.statements())
        self._keep(account, profile)
        return profile.facts

    def facts_at(self, account: Account, time: datetime) -> Facts:
        return self._settled([each for each in account.statements() if (each.quote.time or time) <= time]).facts

    def changes(self, account: Account) -> Changes:
        """What has been written to `account`, as changes to its facts."""
        if account.unrevised is not None:
            before = (self._take(account) or self._settled(account.unrevised)).facts
            return changes_between(before, self.facts(account))
        if not account.added:
            return Changes()
        profile = self._take(account) or self._settled(account.statements()[: -len(account.added)])
        changes = profile.add(account.added)
        self._keep(account, profile)
        return changes

    def drop(self, user_id: str) -> tuple[bytes, Profile] | None:
        with self._lock:
            return self._kept.pop(user_id, None)

    def _settled(self, statements: list[Statement]) -> Profile:
        profile = Profile(self._selection)
        profile.add(statements)
        return profile

    def _take(self, account: Account) -> Profile | None:
        kept = self.drop(account.user_id)
        return kept[1] if kept and kept[0] == account.first_revision else None

    def _keep(self, account: Account, profile: Profile) -> None:
        with self._lock:
            self._kept[account.user_id] = account.revision, profile
            if len(self._kept) > _PROFILES_KEPT:
                del self._kept[next(iter(self._kept))]
