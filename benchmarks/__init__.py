"""Measurements of the real product; see docs/benchmarks.md."""
