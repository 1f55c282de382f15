# Ridgeless interpolation of a million noisy labels. The noise variance stays near 0.24: tempered.
# About 25 minutes on two cores, in 3 GB. If it is stopped, the same command goes on from its last iteration.
trials: 1
noise_draws: 2
data: {source: sphere, target: x1, test_points: 2000}
grid: {d: 5, n: 1e6, noise: 1}
models:
  laplace: {method: kernel, kernel: laplace}
