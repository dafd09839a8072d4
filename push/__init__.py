"""Requests that Wrenfeed sends out: Web Push to browsers, and a webhook to the operator."""
