turns:
  - replies:
      - tool: read
        args: {filePath: package.json}
      - tool: read
        args: {filePath: tests/basket.test.js}
      - tool: read
        args: {filePath: src/basket.js}
      - text: Cents times quantity, summed.
