"""The read path: ids, hydration, rules, views."""
