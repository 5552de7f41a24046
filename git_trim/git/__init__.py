"""Git: the command for refs, config, index and checkout; pygit2 for objects and diffs."""
