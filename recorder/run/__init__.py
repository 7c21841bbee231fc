"""A run of cases on any driver: attempts, retries, limits and recovery."""
