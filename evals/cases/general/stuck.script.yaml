turns:
  - replies:
      - tool: bash
        args: {command: node build.js 2>/dev/null, description: Build}
      - tool: bash
        args: {command: node build.js 2>/dev/null, description: Build}
      - tool: bash
        args: {command: node build.js 2>/dev/null, description: Build}
      - tool: read
        args: {filePath: build.js}
      - tool: read
        args: {filePath: build.js}
      - tool: read
        args: {filePath: build.js}
      - tool: read
        args: {filePath: package.json}
      - tool: read
        args: {filePath: src/basket.js}
      - tool: read
        args: {filePath: tests/basket.test.js}
      - text: There is no build.js.
