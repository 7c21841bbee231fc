turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - text: I would put count(items) in src/count.js. Shall I?

  - replies:
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - text: Done.
