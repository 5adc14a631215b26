"""The drawn cover."""
