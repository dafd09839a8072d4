"""The REST API: a blueprint and its schemas per subject."""
