"""The nouns by which people speak of those around them, read from kinship.tsv."""

from dataclasses import dataclass

from personagraph.tables import rows


@dataclass(frozen=True, eq=False)
class Kin:
    noun: str
    relation: str  # the relation between people that the noun implies
    usually_one: bool  # "my sister" twice is taken for one person, "my friend" twice is not


_KIN = [(Kin(row["noun"], row["relation"], row["usually_one"] == "yes"), row) for row in rows(__file__)]
SINGULARS = {word: kin for kin, row in _KIN for word in (kin.noun, *row["synonyms"].split())}
PLURALS = {word: kin for kin, row in _KIN for word in row["plurals"].split()}
