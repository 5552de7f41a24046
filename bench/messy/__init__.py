"""Long, messy branches on real library code, generated from a seed with an answer per line."""
