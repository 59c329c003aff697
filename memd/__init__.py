"""The memd daemon and its command line. Nothing in this package is a public Python API."""

from memd_client.version import VERSION

__version__ = VERSION
