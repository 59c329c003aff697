"""The search index and the models behind it. All of it can be rebuilt from the store and the notes."""

import os

# ONNX Runtime's official builds report to Microsoft unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
