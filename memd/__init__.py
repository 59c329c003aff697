"""The memd daemon and its command line. Nothing in this package is a public Python API."""

__version__ = "0.1.0"
