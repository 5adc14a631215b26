"""Batches and workers: which articles are written, when, and by whom."""
