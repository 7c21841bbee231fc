"""`trace compare`: two sets of traces under the same rules."""
