"""Written traces: examples typed as YAML or JSON."""
