"""What a program means, and whether a run of it was right."""
