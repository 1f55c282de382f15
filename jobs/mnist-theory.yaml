# The eigenlearning prediction from 1,000 images against measurement. `jobs/fetch mnist` gets the files.
trials: 32
noise_draws: exact
data:
  source: mnist
  path: data/mnist
  classes: [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]
  test_points: 2000
grid:
  n: {from: 10, to: 1000, count: 9, scale: log}
  noise: [0, 0.2]
models:
  laplace: {method: kernel, kernel: laplace, bandwidth: 10}
  gaussian: {method: kernel, kernel: gaussian, bandwidth: 5}
