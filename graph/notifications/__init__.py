"""Notifications and push subscriptions."""
