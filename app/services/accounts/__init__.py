"""Accounts: signing up and in, credentials, profiles, export and deletion."""
