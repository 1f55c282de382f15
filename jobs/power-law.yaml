# Normal features with eigenvalues i^-a, where the theory's assumption holds exactly: without a ridge the risk tends to
# a times the noise's variance. For another a: --set data.eigenvalues=i^-4 -o power-4.h5
trials: 48
data: {source: spectrum, eigenvalues: i^-2, coefficients: 1/i}
grid:
  n: {from: 100, to: 2000, count: 5, scale: log}
  noise: 1
  ridge: [0, 0.1]
models:
  linear: {method: kernel, kernel: linear}
