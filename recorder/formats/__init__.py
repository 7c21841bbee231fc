"""The log formats that `trace import` reads, with a module or a folder for each."""
