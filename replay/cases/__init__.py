"""Tools for a case's author: `trace init` and `trace validate`."""
