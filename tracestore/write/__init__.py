"""The write side of a store: adding, merging, compacting and deleting traces."""
