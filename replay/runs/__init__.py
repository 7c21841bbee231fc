"""Plans for live runs: new, resumed or replayed."""
