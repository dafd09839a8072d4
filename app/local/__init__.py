"""Installs, runs and supervises the servers of the stores that have no address in the settings."""
