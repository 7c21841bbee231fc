turns:
  - replies:
      - calls:
          - tool: read
            args: {filePath: src/basket.js}
          - tool: read
            args: {filePath: tests/basket.test.js}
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
      - text: Renamed, and the tests pass.
