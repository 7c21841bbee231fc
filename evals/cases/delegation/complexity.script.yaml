turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/workflows/task-delegation.md}
      - text: The steps depend on each other, so I would ask TaskManager to order them. Shall I?

  - replies:
      - tool: write
        args:
          filePath: .tmp/context/1/bundle.md
          content: |
            # Task
            Order the move to a Money type.

            # Context
            .opencode/context/core/standards/code-quality.md

            # Output
            Numbered steps.
      - tool: task
        args:
          subagent_type: TaskManager
          description: Order the move to a Money type
          prompt: Read .tmp/context/1/bundle.md and do what it says.
        child:
          - tool: read
            args: {filePath: .tmp/context/1/bundle.md}
          - text: 1. Add Money. 2. Use it in total(). 3. Update the test.
      - text: 'Three steps: add Money, use it in total(), update the test.'
