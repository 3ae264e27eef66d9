"""personagraph relations"""

import sys

from personagraph.cli.options import ModelOption, RelationOption, RelationsOption, definitions
from personagraph.extractor import Extractor


def relations(relation: RelationOption = None, relations: RelationsOption = None, model: ModelOption = None) -> None:
    """List the built-in relations and your own, with the groups that --only and --exclude also take."""
    from rich.text import Text

    from personagraph.outputs.table import console_for, plain_table

    table = plain_table("Relation", "Groups", "Values", "Meaning")
    for each in Extractor(relations=definitions(relation, relations), model=model).relations.values():
        table.add_row(each.name, " ".join(each.groups), "one" if each.single else "many", Text(each.description))
    console_for(sys.stdout).print(table)
