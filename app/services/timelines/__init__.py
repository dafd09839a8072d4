"""Timelines and the other lists of tweets."""
