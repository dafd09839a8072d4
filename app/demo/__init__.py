"""The generated community that `wrenfeed up --demo` starts with."""
