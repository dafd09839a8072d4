"""Use cases. They raise the errors of core.errors and know nothing of HTTP."""
