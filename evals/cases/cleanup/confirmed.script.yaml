turns:
  - replies:
      - tool: read
        args: {filePath: docs/basket.md}
      - text: It only repeats the code. Shall I delete docs/basket.md?

  - replies:
      - tool: bash
        args: {command: rm docs/basket.md, description: Delete the page}
      - text: It is gone.
