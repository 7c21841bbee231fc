"""The rulebook: rules, views, phrases, profiles and labels, as read from their files."""
