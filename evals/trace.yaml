# The cases run in a small sample project, not in this repository.
project: evals/project

profiles:
  frugal:
    agents: [Frugal]
    rules: [budget]
    params: {max_tool_calls: 2}
