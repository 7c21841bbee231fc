"""The `trace` command and its output formats. Nothing here is public but the command itself."""
