# The cases run in a small sample project, not in this repository.
project: evals/project
