"""The scorer, which gives every verdict, and `trace evaluate`."""
