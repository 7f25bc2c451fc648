"""From ownership SSA to LLVM IR, and the runtime that it calls."""
