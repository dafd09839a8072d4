"""Who to follow, and communities."""
