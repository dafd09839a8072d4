"""Bulk loading from CSV files. docs/importing.md describes the formats."""
