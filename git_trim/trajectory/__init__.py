"""How the change came about: steps from commits, notes and logs."""
