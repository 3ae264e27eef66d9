"""GraphML: a node for each person and value of each conversation, and an edge for each fact."""

import re
from collections import Counter
from typing import Any, TextIO

import networkx

from personagraph.outputs import Results
from personagraph.outputs.rows import row
from personagraph.relations import RelationTable

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Graph:
    """A node's id is its label, numbered from the second that has it: `Participant`, `Participant (2)`."""

    def __init__(self) -> None:
        self.graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        self._ids: dict[tuple[int, str, str], str] = {}
        self._uses = Counter[str]()

    def node(self, scope: int, kind: str, label: str, conversation_id: str) -> str:
        if (scope, kind, label) not in self._ids:
            name = node_id = " ".join(_writable(label).split()) or kind
            while node_id in self.graph:
                self._uses[name] += 1
                node_id = f"{name} ({self._uses[name] + 1})"
            self.graph.add_node(node_id, **_attributes(label=label, kind=kind, conversation=conversation_id))
            self._ids[scope, kind, label] = node_id
        return self._ids[scope, kind, label]


def write(results: Results, relations: RelationTable, file: TextIO) -> None:
    built, edges = _Graph(), 0
    for scope, (conversation, facts) in enumerate(results):
        for fact in facts:
            relation, fields = relations[fact.relation], row(conversation, fact)
            kind = "person" if relation.object_kind == "person" else "value"
            source = built.node(scope, "person", fields.pop("subject"), conversation.id)
            target = built.node(scope, kind, relation.shown(fields.pop("object")) or relation.phrase, conversation.id)
            attributes = _attributes(fact=fields.pop("id"), label=relation.phrase, **fields)
            built.graph.add_edge(source, target, f"e{edges}", **attributes)
            edges += 1
    print('<?xml version="1.0" encoding="UTF-8"?>', file=file)
    file.writelines(f"{line}\n" for line in networkx.generate_graphml(built.graph))


def _attributes(**values: Any) -> dict[str, Any]:
    """GraphML has no null."""
    given = {name: value for name, value in values.items() if value is not None}
    return {name: _writable(value) if isinstance(value, str) else value for name, value in given.items()}


def _writable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
