"""The generator's rules, one module per family of constructs. `fuzz.generate.grammar` collects them."""
