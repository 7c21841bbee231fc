"""The proxy between an agent and its model, which records their traffic and plays it back."""
