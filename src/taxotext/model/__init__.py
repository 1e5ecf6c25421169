"""A trained model: its `weights`, the `search` over them, the `Model` itself, and its `file`."""
