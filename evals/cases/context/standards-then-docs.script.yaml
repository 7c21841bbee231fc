turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - tool: read
        args: {filePath: .opencode/context/core/standards/documentation.md}
      - text: >-
          Code has short functions that leave their arguments alone, whole cents, and errors that name the bad value.
          A page starts with an example.

  - replies:
      - text: The page will have a title, an example and the three rules. Shall I write it?

  - replies:
      - tool: write
        args:
          filePath: docs/conventions.md
          content: |
            # Conventions

            ```js
            const two = withQuantity(item, 2); // item is unchanged
            ```

            Functions are short, money is in whole cents, and bad input throws.
      - text: docs/conventions.md is written.
