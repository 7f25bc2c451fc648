"""Compilers under test: a case goes in, an observation comes out."""
