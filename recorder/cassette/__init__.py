"""Cassettes: a trace's requests to a model and their responses, in their stored form."""
