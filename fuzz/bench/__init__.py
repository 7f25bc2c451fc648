"""`gradsmith bench`: our speed beside the alternatives'. docs/speed.md has the method and the figures."""
