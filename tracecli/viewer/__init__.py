"""The pages of `trace view`, and the HTML report."""
