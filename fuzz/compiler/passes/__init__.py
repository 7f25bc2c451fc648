"""Rewrites of a module, one to a file."""
