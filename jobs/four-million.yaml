# Ridgeless interpolation of four million noisy labels, with the curve that leads there.
# Planned, not run: four-million.sbatch asks for the nodes that `plan` expects it to need.
trials: 4
noise_draws: 2
data: {source: sphere, target: x1, test_points: 2000}
grid: {d: 5, n: [62500, 250000, 1e6, 4e6], noise: 1}
models:
  laplace: {method: kernel, kernel: laplace}
