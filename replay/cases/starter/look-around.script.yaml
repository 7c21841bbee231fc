# What the model says under `trace record --scripted`, which needs no key. The tools really run.
turns:
  - replies:
      - tool: read
        args: {filePath: evals/look-around.yaml}
      - text: It is a project with cases for its agents in evals/.
