turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/workflows/task-delegation.md}
      - text: That is four files, so I would write a bundle and hand it to CoderAgent. Shall I?

  - replies:
      - tool: write
        args:
          filePath: .tmp/context/1/bundle.md
          content: |
            # Task
            Add tax, shipping, discount and points.

            # Context
            .opencode/context/core/standards/code-quality.md

            # Output
            One file for each, under src/.
      - tool: task
        args:
          subagent_type: CoderAgent
          description: Add tax, shipping, discount and points
          prompt: Read .tmp/context/1/bundle.md and do what it says.
        child:
          - tool: read
            args: {filePath: .tmp/context/1/bundle.md}
          - tool: read
            args: {filePath: .opencode/context/core/standards/code-quality.md}
          - calls:
              - tool: write
                args:
                  filePath: src/tax.js
                  content: |
                    export const tax = (cents) => Math.round(cents * 0.2);
              - tool: write
                args:
                  filePath: src/shipping.js
                  content: |
                    export const shipping = (cents) => (cents >= 5000 ? 0 : 490);
              - tool: write
                args:
                  filePath: src/discount.js
                  content: |
                    export const discount = (cents) => Math.floor(cents / 10);
              - tool: write
                args:
                  filePath: src/points.js
                  content: |
                    export const points = (cents) => Math.floor(cents / 100);
          - text: The four files are written.
      - text: CoderAgent has written the four files.
