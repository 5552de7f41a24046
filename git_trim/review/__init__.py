"""`--review`: a model reads the change and names lines. It never writes code."""
