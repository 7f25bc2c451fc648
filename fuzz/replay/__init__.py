"""Corpora: running cases against what they state, and keeping that up to date. docs/corpus.md describes it."""
