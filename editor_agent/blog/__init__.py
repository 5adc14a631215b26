"""The user's existing publication: its posts, what they already cover, and what they lack."""
