"""The `enzyme` target."""
