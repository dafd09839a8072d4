"""Installs and supervises the servers that have no address in the settings."""
