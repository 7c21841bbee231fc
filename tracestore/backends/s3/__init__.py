"""A store in an S3 bucket. Nothing here is loaded for a local one."""
