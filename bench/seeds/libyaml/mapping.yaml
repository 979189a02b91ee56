name: sample
items:
  - one
  - {a: 1, b: "two"}
