"""Trends, and the hourly counts behind them."""
