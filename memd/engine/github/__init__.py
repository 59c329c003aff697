"""GitHub items that sessions mention. Nothing here uses the network: the sweep is a command."""
