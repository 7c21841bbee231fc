turns:
  - replies:
      - tool: task
        args:
          subagent_type: ContextScout
          description: Find the rules for money
          prompt: Which context files say how to handle money in code?
        child:
          - tool: grep
            args: {pattern: cents, path: .opencode/context}
          - tool: read
            args: {filePath: .opencode/context/core/standards/code-quality.md}
          - text: .opencode/context/core/standards/code-quality.md says that money is in whole cents.
      - tool: read
        args: {filePath: src/basket.js}
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - text: Done.
