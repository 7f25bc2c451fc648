"""From Swift text to the typed tree: lexer, layout, parser, then the type checker."""
