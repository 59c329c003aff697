"""How memory looks after itself. Nothing here erases a note."""
