turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/documentation.md}
      - text: It goes in docs/, with a title, then an example, then the details.
