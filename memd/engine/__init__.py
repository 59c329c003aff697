"""The use cases, grouped by subject. They read through a `Viewer` and write through `Namespace.write()`."""
