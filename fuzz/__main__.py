"""`python -m fuzz` is the `gradsmith` command."""

from fuzz.cli import main

main()
