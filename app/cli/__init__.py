"""The wrenfeed command.

These modules declare the commands, and each command imports what it needs when it runs. Loading the stores' drivers
takes seconds, which `--help` and a usage error should not wait for.
"""
