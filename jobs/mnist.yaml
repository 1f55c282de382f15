# Even against odd digits, with flipped labels, up to all the training images. `jobs/fetch mnist` gets the files.
trials: 2
noise_draws: 2
data:
  source: mnist
  path: data/mnist
  classes: [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]]
grid:
  n: [200, 600, 2000, 6000, 20000, 60000]
  noise: [0, 0.1, 0.2, 0.3, 0.4, 0.5]
models:
  one-neighbour: {method: knn, k: 1}
  log-n-neighbours: {method: knn, k: log(n)}
  laplace: {method: kernel, kernel: laplace, bandwidth: 10}
  gaussian: {method: kernel, kernel: gaussian, bandwidth: 5}
