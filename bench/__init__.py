"""Benchmarks that drive the installed command from outside. See docs/benchmarks.md."""
