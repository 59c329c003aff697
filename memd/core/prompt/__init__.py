"""The pure parts of auto-recall: the gate, the size budget, quoting and session state."""
