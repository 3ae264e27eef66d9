"""The HTML templates among this package's files."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_ENVIRONMENT = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def rendered(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
