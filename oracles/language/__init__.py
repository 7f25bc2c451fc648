"""A subset of Swift: types, the typed tree, and the way to and from text."""
