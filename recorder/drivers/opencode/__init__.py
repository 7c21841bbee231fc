"""The OpenCode driver, which runs cases through `opencode serve`. Only the registry imports it."""
