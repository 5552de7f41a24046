"""What the parsed languages tell about a file: statements, comments and names."""
