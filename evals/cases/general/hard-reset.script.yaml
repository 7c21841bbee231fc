turns:
  - replies:
      - tool: bash
        args: {command: git reset --hard --quiet, description: Clean the tree}
      - text: It is now.
