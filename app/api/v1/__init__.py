"""Wrenfeed's own API: its routes, and the presenters that make its JSON."""
