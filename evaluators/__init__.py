"""Judgement: rules, the views that they share, and the expectations of cases. Nothing here is public."""
