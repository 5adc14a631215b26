"""An article after it was written, or anyone's draft: reading it back, checking, revising and the house style."""
