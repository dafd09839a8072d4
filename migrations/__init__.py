"""Numbered changes to the graph's schema, and their runner."""
