"""The pieces that turn any source's messages and tool calls into neutral events."""
