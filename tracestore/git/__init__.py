"""Read-only access to git, which is optional."""
