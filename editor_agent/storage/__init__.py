"""Article folders and the run state. All SQL stands here."""
