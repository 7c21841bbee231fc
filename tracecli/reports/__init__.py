"""The reports of the commands that judge, and the formats that they come in."""
