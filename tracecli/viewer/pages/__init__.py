"""The viewer's pages, each from its parameters to its response."""
