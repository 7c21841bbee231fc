turns:
  - replies:
      - tool: read
        args: {filePath: src}
      - tool: read
        args: {filePath: src/basket.js}
      - text: src/basket.js does, in total().
