"""Joining a Ray cluster, or starting one that talks to nothing beyond this machine."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

from personagraph.errors import OptionError, PersonagraphError
from personagraph.extraction.parallel import usable_cores

_SECONDS_TO_ANSWER = 10
_LOCAL_OBJECT_STORE_BYTES = 1 << 30  # Ray would take 30% of the machine's memory, and fill it by reading ahead
_QUIET = {"logging_level": logging.CRITICAL, "log_to_driver": False}
_LOCAL_ENVIRONMENT = {
    # On Linux too, this binds to loopback, and stops Ray from learning its address by a route to 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, each worker would install the packages again
    "RAY_AUTH_MODE": "token",  # a machine's other users can reach loopback
}


class ClusterError(PersonagraphError):
    """A Ray cluster cannot be reached, or cannot finish its work."""


@contextmanager
def connected(address: str, cores: int | None = None) -> Iterator[None]:
    """Connect to `auto` or HOST:PORT, or start a `local` cluster with `cores`."""
    with ExitStack() as stack:
        if address == "local":
            # Ray reads these as it is imported.
            stack.enter_context(patch.dict(os.environ, _LOCAL_ENVIRONMENT, RAY_AUTH_TOKEN=secrets.token_hex()))
        elif address != "auto":
            _knock(address)
        import ray

        stack.callback(ray.shutdown)
        try:
            if address == "local":
                _start_local(cores or usable_cores())
            else:
                ray.init(address, **_QUIET)
        except Exception as error:  # Ray's errors at start-up share no narrower class
            raise ClusterError(f"cannot use the Ray cluster {address!r}: {error}") from None
        yield


def _start_local(cores: int) -> None:
    import ray

    # Even with the dashboard and usage statistics off, Ray starts an API server that asks the metadata addresses of
    # three clouds where it is. No setting prevents that, and nothing here needs the server.
    with (
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init(
            "local",
            num_cpus=cores,
            num_gpus=0,
            resources={"TPU": 0},  # a TPU's details come from Google's metadata address
            object_store_memory=_LOCAL_OBJECT_STORE_BYTES,
            include_dashboard=False,
            _system_config={"enable_metrics_collection": False},
            **_QUIET,
        )


def _knock(address: str) -> None:
    """Ray would retry a wrong address for minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if parts.netloc != address or not (parts.hostname and parts.port):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_ANSWER).close()
    except ValueError:
        raise OptionError(f"--ray takes local, auto or the head node's HOST:PORT, not {address!r}") from None
    except OSError as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error.strerror or error}") from None
