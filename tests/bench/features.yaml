trials: 16
data: {source: spectrum, eigenvalues: i^-1.5, coefficients: 1/i}
grid: {n: [100, 200, 400, 800, 1600], noise: 1}
models:
  linear: {method: kernel, kernel: linear}
