# Staying on the double-descent peak as n grows is catastrophic. A fixed ratio away from it is not.
trials: 32
data: {source: sphere, target: 0, test_points: 500}
grid:
  d: 100
  n: {from: 10, to: 1000, count: 11, scale: log}
  noise: 1
models:
  at-the-peak: {method: random_features, activation: relu, width: n}
  four-times-wider: {method: random_features, activation: relu, width: 4 * n}
