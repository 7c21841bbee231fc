"""A model's judgement of traces, kept as answers in the store."""
