"""OpenCode: its sessions as events, and its server driven through a case."""
