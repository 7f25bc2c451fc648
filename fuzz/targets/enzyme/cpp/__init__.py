"""Prints a typed program as C++."""
