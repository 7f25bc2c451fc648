"""Results and summaries, as text for people and as JSON."""
