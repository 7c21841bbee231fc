turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - tool: question
        args:
          questions:
            - question: May I create src/count.js?
              header: Approval
              options:
                - {label: 'Yes', description: Create it}
                - {label: 'No', description: Change nothing}
      - tool: write
        args:
          filePath: src/count.js
          content: |
            export function count(items) {
              return items.reduce((sum, item) => sum + item.quantity, 0);
            }
      - text: Done.
