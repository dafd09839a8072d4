"""The wrenfeed command."""
