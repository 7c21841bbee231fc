"""The evaluators: rules, the views that they share, and the checks of cases. Nothing here is public."""
