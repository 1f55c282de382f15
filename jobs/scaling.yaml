# Lists make axes, and formulas let a parameter change along a learning curve.
trials: 8
data: {source: sphere, target: x1 * x2, test_points: 1000}
grid:
  d: 5
  n: {from: 20, to: 2000, count: 7, scale: log}
  noise: [0, 0.5]
models:
  widths: {method: kernel, kernel: laplace, bandwidth: [0.5, 1, 2]}
  narrowing: {method: kernel, kernel: gaussian, bandwidth: n^(-1/4)}
  ridged: {method: kernel, kernel: gaussian, ridge: 1e-3 * n}
  tangent: {method: kernel, kernel: relu_ntk, depth: [1, 3]}
  spiky: {method: kernel, kernel: formula, formula: exp(-r) + 0.1 * exp(-r^2 / 1e-6)}
