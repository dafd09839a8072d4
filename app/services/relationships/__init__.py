"""Relationships between users: follows, requests, mutes and blocks."""
