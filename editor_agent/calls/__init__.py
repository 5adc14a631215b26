"""The one way to a paid service: retries, limits, the budget and replay."""
