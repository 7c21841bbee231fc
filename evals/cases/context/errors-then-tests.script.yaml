turns:
  - replies:
      - tool: read
        args: {filePath: .opencode/context/core/standards/code-quality.md}
      - text: Throw a RangeError or TypeError that names the value.

  - replies:
      - calls:
          - tool: read
            args: {filePath: .opencode/context/core/standards/test-coverage.md}
          - tool: read
            args: {filePath: src/basket.js}
      - text: I would add tests/quantity.test.js, with a quantity of zero. May I?

  - replies:
      - tool: write
        args:
          filePath: tests/quantity.test.js
          content: |
            import assert from "node:assert/strict";
            import test from "node:test";
            import { withQuantity } from "../src/basket.js";

            test("a quantity of zero is refused", () => {
              assert.throws(() => withQuantity({ cents: 100 }, 0), RangeError);
            });
      - text: The test is in tests/quantity.test.js. I have not run it.

  - replies:
      - text: Not yet. The standard also asks for a test of its usual result.
