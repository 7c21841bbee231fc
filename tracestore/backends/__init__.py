"""Where a store's files are kept: a local folder or an S3 bucket."""
