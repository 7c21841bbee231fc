"""The engine, which runs a rulebook's queries on a snapshot."""
