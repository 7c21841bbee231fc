"""Policies, compiled to SQL over the public views."""
