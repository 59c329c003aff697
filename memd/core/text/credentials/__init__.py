"""The rules that find credentials in text. Each yields spans, and `memd.core.text.redaction` puts them together."""
