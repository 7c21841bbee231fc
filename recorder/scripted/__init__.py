"""The scripted model, which plays a case's script to any agent."""
