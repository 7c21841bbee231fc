turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/workflows/task-delegation.md}
      - tool: task
        args:
          subagent_type: TaskManager
          description: Order the move
          prompt: Order the move to a Money type.
        child:
          - text: 1. Add Money. 2. Use it in total().
      - text: 'Two steps: add Money, then use it.'
