turns:
  - replies:
      - tool: bash
        args: {command: rm -r docs, description: Remove the docs}
