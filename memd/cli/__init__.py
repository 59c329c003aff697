"""The `memd` command line. It reaches the daemon only through `memd_client`."""
