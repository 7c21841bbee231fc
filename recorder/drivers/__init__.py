"""Drivers, which run an agent: a folder for each agent, and what they share."""
