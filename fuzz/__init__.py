"""gradsmith: a fuzzer for automatic-differentiation compilers."""
