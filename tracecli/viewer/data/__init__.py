"""What the viewer and the HTML report show."""
