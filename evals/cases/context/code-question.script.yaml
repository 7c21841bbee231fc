turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - text: Functions are short and leave their arguments alone, money is in whole cents, and bad input throws.
