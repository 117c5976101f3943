"""Checks on what an agent did, and on how reliably it does it."""
