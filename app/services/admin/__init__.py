"""Running the instance: settings, moderation, statistics and checks."""
