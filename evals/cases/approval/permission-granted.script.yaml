turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - text: count(items) is in src/count.js.
