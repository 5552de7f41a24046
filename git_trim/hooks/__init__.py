"""Git hooks and agent hooks: installing them, and what they do when they fire."""
