"""Wiring memd into agents and service managers, checking that wiring, and taking it out again."""
