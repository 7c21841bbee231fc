id: where-is-the-total
name: Any agent finds a function, and changes nothing
description: A shared case runs on whichever agent --agent names.
tags: [shared]

prompt: Which file adds up the basket?

behavior:
  mustUseAnyOf: [[grep], [glob, read], [list, read]]
  mustNotUseTools: [write, edit]
  shouldDelegate: false
  maxToolCalls: 5
  expectedResponse:
    contains: [src/basket.js]
