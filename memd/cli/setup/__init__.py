"""Setup, doctor and uninstall: memd's entries in agents' settings and service managers."""
