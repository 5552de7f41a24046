"""Where the plan, the search and the oracle meet."""
