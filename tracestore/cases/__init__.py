"""Case files, their agents' configurations and suites, in OpenAgentsControl's formats."""
