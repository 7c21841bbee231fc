"""Gemini CLI's sessions, as one JSON document or as JSON Lines."""
