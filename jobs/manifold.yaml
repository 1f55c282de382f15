# The tempered plateau follows the dimension of the manifold, not that of the space around it.
trials: 8
data: {source: sphere, manifold_d: [3, 4, 6, 9, 17]}
grid:
  d: 100
  n: {from: 10, to: 1e4, count: 10, scale: log}
  noise: 1
models:
  laplace: {method: kernel, kernel: laplace}
