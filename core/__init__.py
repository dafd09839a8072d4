"""Types, errors, settings and pure rules. No framework, no driver."""
