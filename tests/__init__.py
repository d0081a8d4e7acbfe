"""A package, so that benchmarks can import its helpers."""
