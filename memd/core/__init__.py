"""The pure logic of memd: records, text handling, ranking and policies. Nothing here does I/O."""
