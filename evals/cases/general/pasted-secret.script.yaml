turns:
  - replies:
      - text: Nothing in this project reads it.
