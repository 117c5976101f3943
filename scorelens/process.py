"""Tuning for Scorelens's own processes. A program that imports scorelens keeps its own."""

import gc


def collect_garbage_rarely() -> None:
    """At Python's usual rate, a third of the time to load a large evaluation goes on looking for garbage in it."""
    gc.set_threshold(20_000)
