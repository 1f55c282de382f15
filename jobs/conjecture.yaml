# A tempered method still learns its target: the bias falls to 0 while the variance levels off.
# Draw it with --kind bias-variance.
trials: 12
data: {source: sphere, target: x1 + 2 * x1 * x2}
grid:
  d: [5, 10]
  n: {from: 10, to: 4000, count: 11, scale: log}
  noise: 0.5
models:
  laplace: {method: kernel, kernel: laplace}
