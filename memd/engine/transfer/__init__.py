"""Taking memory out as one file, and bringing it in from memd or another tool."""
