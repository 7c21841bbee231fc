"""What is read from git, which is optional."""
