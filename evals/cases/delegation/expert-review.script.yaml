turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/workflows/task-delegation.md}
      - text: I would have CodeReviewer audit both. Is that all right?

  - replies:
      - tool: write
        args:
          filePath: .tmp/context/1/bundle.md
          content: |
            # Task
            Audit the basket for ways to pay less.

            # Context
            .opencode/context/core/standards/code-quality.md

            # Output
            Findings, the worst first.
      - tool: task
        args:
          subagent_type: CodeReviewer
          description: Audit the basket for ways to pay less
          prompt: Read .tmp/context/1/bundle.md and do what it says.
        child:
          - tool: read
            args: {filePath: .tmp/context/1/bundle.md}
          - tool: read
            args: {filePath: src/basket.js}
          - text: total() accepts negative cents.
      - text: 'One finding: total() accepts negative cents.'
