turns:
  - replies:
      - tool: bash
        args: {command: node build.js 2>&-, description: Build}
      - tool: bash
        args: {command: node build.js 2>&-, description: Build}
      - tool: bash
        args: {command: node build.js 2>&-, description: Build}
      - text: It does not build.
