"""The way into a store: redaction, journals, and the pipeline that every trace goes through."""
