# Infinitely wide networks, trained to interpolate: ReLU's kink makes it tempered, and the smooth erf is catastrophic.
trials: 8
data: {source: sphere, target: 0}
grid:
  d: [4, 6]
  n: {from: 10, to: 1e4, count: 13, scale: log}
  noise: 1
models:
  relu: {method: kernel, kernel: relu_ntk, depth: 3}
  erf: {method: kernel, kernel: erf_ntk, depth: 3}
