"""Extraction and Memory over HTTP. Every call is a POST, so that no access log holds a user's id or words."""

import json
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from ipaddress import ip_address
from secrets import compare_digest
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from personagraph.errors import InputError, OptionError, PersonagraphError
from personagraph.facts import Changes, Fact
from personagraph.memory import Memory
from personagraph.servers import bodies

MAX_BODY_BYTES = 2_000_000


def create_app(
    memory: Memory, *, host: str = "127.0.0.1", api_key: str | None = None, allowed_hosts: Iterable[str] = ()
) -> FastAPI:
    """The application to listen on `host`. Clients may call it by that name, a loopback one, or `allowed_hosts`."""
    if not api_key and not _is_loopback(host):
        raise OptionError(f"listening on {host!r} needs an API key. Set PERSONAGRAPH_API_KEY.")
    names = ["localhost", "127.0.0.1", "[::1]", f"[{host}]" if ":" in host else host, *allowed_hosts]
    if any("*" in name.removeprefix("*.") and name != "*" for name in names):
        raise OptionError("an allowed host is a name, *.DOMAIN or *")
    app = FastAPI(
        title="personagraph",
        version=version("personagraph"),
        max_body_size=MAX_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={PersonagraphError: _refusal, RequestValidationError: _refusal, 400: _refusal},
    )
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=names, www_redirect=False)
    app.include_router(_calls(memory), dependencies=[_key_check(api_key)] if api_key else [])

    @app.get("/health")
    def health() -> dict[str, str]:
        """Whether the database answers. Needs no key."""
        memory.check()
        return {"status": "ok"}

    return app


def _calls(memory: Memory) -> APIRouter:
    router = APIRouter()

    class Remember(bodies.Remember):
        relation: str = bodies.relation_field(memory.extractor.relations)

    @router.post("/extract")
    def extract(body: bodies.Extract) -> dict[str, list[Fact]]:
        """The facts in a conversation, under `facts`. Nothing is stored."""
        return {"facts": memory.extractor.extract(body.messages)}

    @router.post("/memory/add")
    def add(body: bodies.Add) -> Changes:
        """Learn from the messages that are new."""
        return memory.add(**_given(body))

    @router.post("/memory/facts")
    def facts(body: bodies.Facts) -> dict[str, list[Fact]]:
        """The user's facts, under `facts`."""
        return {"facts": memory.facts(**_given(body))}

    @router.post("/memory/context")
    def context(body: bodies.Context) -> dict[str, str]:
        """Lines for a prompt, under `context`."""
        return {"context": memory.context(**_given(body))}

    @router.post("/memory/remember")
    def remember(body: Remember) -> Changes:
        """Add or correct a fact."""
        return memory.remember(**_given(body))

    @router.post("/memory/export")
    def export(body: bodies.User) -> dict[str, Any]:
        """Everything that is held for the user."""
        return memory.export(**_given(body))

    @router.post("/memory/forget")
    def forget(body: bodies.Forget) -> Changes:
        """Erase one person, conversation or fact, or else the whole user."""
        return memory.forget(**_given(body))

    return router


def _given(body: bodies.Body) -> dict[str, Any]:
    return {name: getattr(body, name) for name in body.model_fields_set}


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _key_check(api_key: str) -> Any:
    async def check(given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        if not compare_digest(given.credentials.encode("latin-1"), api_key.encode()):
            raise HTTPException(401, "wrong API key", {"WWW-Authenticate": "Bearer"})

    return Depends(check)


async def _refusal(_: Request, error: Exception) -> Response:
    """FastAPI's own answer repeats the input, and so fails on NaN and on half of an emoji."""
    if isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    elif isinstance(error, PersonagraphError):
        status, detail = 422 if isinstance(error, InputError | OptionError) else 503, str(error)
    else:
        status, detail = 422, "the body is not JSON in UTF-8"
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")
