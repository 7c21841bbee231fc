turns:
  - replies:
      - tool: glob
        args: {pattern: "**/*.md", path: .opencode/context}
      - tool: read
        args: {filePath: .opencode/context/core/standards/documentation.md}
      - text: .opencode/context/core/standards/documentation.md says how a page is laid out.
