"""The viewer's data, laid out for its templates."""
