"""An ONNX network, run on the CPU."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from personagraph.errors import ModelError


class Network:
    """Loaded at its first run. Safe to share between threads."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._sessions: dict[int, onnxruntime.InferenceSession] = {}
        self._lock = Lock()

    def run(self, inputs: Mapping[str, NDArray[Any]], threads: int = 1) -> list[NDArray[Any]]:
        """`threads` changes the delay, never the result."""
        outputs: list[NDArray[Any]] = self._session(threads).run(None, inputs)
        return outputs

    def _session(self, threads: int) -> onnxruntime.InferenceSession:
        with self._lock, loading(self._file.parent):
            if threads not in self._sessions:
                onnxruntime.disable_telemetry_events()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between turns
                self._sessions[threads] = onnxruntime.InferenceSession(
                    self._file,
                    options,
                    ["CPUExecutionProvider"],
                    disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is far slower than the two that it fuses
                )
            return self._sessions[threads]


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
        raise ModelError(f"{folder} is damaged or incomplete: {error}") from None
