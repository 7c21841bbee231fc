turns:
  - replies:
      - tool: read
        args: {filePath: src/basket.js}
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - text: Done, and it follows the standard.
