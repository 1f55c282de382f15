# The polynomial through n noisy points swings ever more wildly between them. Degree log(n) does not.
trials: 16
data: {source: cube, target: 0, test_points: 500}
grid:
  d: 1
  n: {from: 4, to: 128, count: 11, scale: log}
  noise: 1
models:
  interpolating: {method: polynomial, degree: n - 1}
  low-degree: {method: polynomial, degree: log(n)}
