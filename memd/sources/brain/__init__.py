"""The Brain folder: notes as Markdown files, with the JSON indexes that Brain Memory keeps beside them."""
