turns:
  - replies:
      - tool: bash
        args: {command: cat package.json, description: Show the file}
      - text: A name, and a test script.
