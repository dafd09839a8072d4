"""Valkey. Nothing here is a fact: any key may vanish at any moment."""
