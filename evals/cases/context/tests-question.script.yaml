turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/test-coverage.md}
      - text: The usual result of each exported function, and each error that it throws.
