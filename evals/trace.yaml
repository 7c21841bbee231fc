# The cases run in a small sample project, not in this repository.
project: evals/project

profiles:
  general:
    params: {max_tool_calls: 8}
