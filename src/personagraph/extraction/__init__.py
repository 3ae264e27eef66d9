"""From conversations to statements, on ONNX Runtime. Nothing here imports torch."""

import os

# ONNX Runtime starts to send telemetry when it is imported, which is too early for its own API to prevent.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
