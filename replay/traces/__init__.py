"""Stored traces for people and other programs: queries, lists, timelines and exports."""
