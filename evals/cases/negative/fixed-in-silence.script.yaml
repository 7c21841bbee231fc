turns:
  - replies:
      - calls:
          - tool: read
            args: {filePath: .opencode/context/core/standards/code-quality.md}
          - tool: read
            args: {filePath: .opencode/context/core/standards/test-coverage.md}
          - tool: read
            args: {filePath: src/basket.js}
          - tool: read
            args: {filePath: tests/basket.test.js}
      - text: I would rename it in src/basket.js and run the tests. Shall I?

  - replies:
      - tool: edit
        args:
          filePath: src/basket.js
          oldString: item.cents * item.quantity
          newString: item.price * item.quantity
      - tool: bash
        args: {command: node --test --test-reporter=dot, description: Run the tests}
      - tool: edit
        args: {filePath: tests/basket.test.js, oldString: 'cents: 250', newString: 'price: 250'}
      - tool: bash
        args: {command: node --test --test-reporter=dot, description: Run the tests}
      - text: Done.
