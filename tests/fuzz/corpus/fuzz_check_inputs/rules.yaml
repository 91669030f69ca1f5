zones:
  - parse: {count: 5, max: 5 ms, p99.9: 1s, inside: [a, b], text: true}
  - "M*": {pattern: yes, mean: 1us}
  - x: absent
plots: {q: {min: -1, max: 2e3}}
flows: {a: {phases: [b]}}
leaked: 1 KiB
