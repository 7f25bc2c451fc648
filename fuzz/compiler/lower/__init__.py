"""From the typed tree to SSA."""
