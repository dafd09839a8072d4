"""The reader. Every read goes ids, hydration, rules, and ends in the types of visible.py, which presenters take."""
