"""The production server: aiohttp reads and writes on an event loop, and Flask runs on threads only in between."""
