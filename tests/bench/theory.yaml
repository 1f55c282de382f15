# 10,000 cells of theory, over 20 spectra. Too large to run.
data: {source: sphere, target: x1}
grid:
  d: [3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
  n: {from: 100, to: 1e6, count: 50, scale: log}
  noise: [0.5, 1]
  ridge: [0, 1e-3, 1e-2, 0.1, 1]
models:
  laplace: {method: kernel, kernel: laplace}
  matern: {method: kernel, kernel: matern}
