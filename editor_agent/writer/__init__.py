"""An article's job, and the work with a model that the graph's nodes and later revisions share."""
