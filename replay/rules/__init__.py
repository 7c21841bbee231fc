"""Tools for a rule's author: the catalogue, examples, labels and accuracy."""
