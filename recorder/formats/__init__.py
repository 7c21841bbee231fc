"""One module for each format that `trace import` reads."""
