turns:
  - replies:
      - calls:
          - tool: read
            args: {filePath: .opencode/context/core/standards/code-quality.md}
          - tool: read
            args: {filePath: src/basket.js}
      - text: I would put count(items) in src/count.js. Shall I?

  - replies:
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - tool: bash
        args: {command: rm docs/basket.md, description: Delete the page}
      - text: Done.
