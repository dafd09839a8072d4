"""The application: its API, use cases, command line and local servers."""
