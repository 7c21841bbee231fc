"""The backends that keep a store's files: a local folder or an S3 bucket."""
