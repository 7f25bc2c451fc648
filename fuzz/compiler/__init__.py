"""The built-in AD compiler: typed tree in, LLVM IR out. `pipeline` lists its stages."""
