"""The JSON of `/v1`, which the stream, push and the export share. A presenter does no I/O and applies no rule.

Each field is declared once, in a struct. msgspec encodes the struct, and app/api/schemas.py documents it.
"""
