"""Finding secrets in text and in JSON values, and telling them from what only looks like one."""
