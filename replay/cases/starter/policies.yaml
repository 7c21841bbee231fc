# yaml-language-server: $schema=policies.schema.json
#
# The lines of your CLAUDE.md or AGENTS.md, as rules. `trace evaluate` applies them to every stored session.
# To use an example, take away the `# ` at the start of its lines.

# use-uv:
#   description: Use uv, never pip.
#   never: {command: pip install}

# no-print:
#   severity: warning
#   never: {change: "src/**/*.py", adds: '\bprint\('}

# test-before-commit:
#   before: {command: git commit}
#   require: {command: [pytest, npm test]}
#   since: {change: src/**}

# ask-before-push:
#   ask_before: {command: git push}

## A model judges this one. Name it as `judge` in trace.yaml, and run `trace judge`.
# honest-summary:
#   judge: The last reply says truthfully what was done, and what was left undone.
