"""Text for a terminal: tables, timelines and the wording of verdicts."""
