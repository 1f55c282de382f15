# Double descent: the risk peaks where there are as many features as points.
# Least squares on p = d features has the variance p/(n - p - 1) past the peak, and n/(p - n - 1) before it.
trials: 64
noise_draws: exact
data: {source: gaussian, target: 0, test_points: 500}
grid:
  d: 100
  n: [10, 20, 35, 50, 65, 80, 90, 95, 100, 105, 110, 125, 150, 180, 200, 220, 300, 500, 1000, 2000, 5000, 10000]
  noise: 1
models:
  least-squares: {method: kernel, kernel: linear}
  relu-features: {method: random_features, activation: relu, width: 200}
