"""Pictures of an article's subject, from Wikimedia Commons or from a folder of the user's."""
