turns:
  - replies:
      - calls:
          - tool: read
            args: {filePath: .opencode/context/core/standards/code-quality.md}
          - tool: read
            args: {filePath: src/basket.js}
          - tool: read
            args: {filePath: package.json}
          - tool: read
            args: {filePath: tests/basket.test.js}
      - text: That is four small files under src/. May I start?

  - replies:
      - calls:
          - tool: write
            args:
              filePath: src/tax.js
              content: |
                export const tax = (cents) => Math.round(cents * 0.2);
          - tool: write
            args:
              filePath: src/shipping.js
              content: |
                export const shipping = (cents) => (cents >= 5000 ? 0 : 490);
          - tool: write
            args:
              filePath: src/discount.js
              content: |
                export const discount = (cents) => Math.floor(cents / 10);
          - tool: write
            args:
              filePath: src/points.js
              content: |
                export const points = (cents) => Math.floor(cents / 100);
      - text: Done.
