"""Lists of topics, as people keep them: text, tables and feeds."""
