"""The page's files and its content, as one document."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from personagraph.outputs.templates import rendered

_FOLDER = Path(__file__).parent / "page"
_SCRIPTS = ("elements.js", "evidence.js", "layout.js", "graph.js", "cards.js", "page.js")  # they share one scope


def document(title: str, holdings: str, content: object) -> str:
    style = (_FOLDER / "page.css").read_text("utf-8")
    script = "\n".join((_FOLDER / name).read_text("utf-8") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return rendered(
        "report/page/page.html",
        title=title,
        holdings=holdings,
        content=content,
        style=style,
        script=script,
        policy=policy,
    )


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
