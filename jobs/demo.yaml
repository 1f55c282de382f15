# The three ways to overfit, in seconds. The labels are pure noise, so all excess risk is fitted noise.
trials: 8
data: {source: sphere, target: 0, test_points: 1000}
grid:
  d: [5, 10]
  n: {from: 10, to: 1500, count: 10, scale: log}
  noise: 1
models:
  ridged-gaussian: {method: kernel, kernel: gaussian, ridge: 0.1} # benign: falls to 0
  ridgeless-laplace: {method: kernel, kernel: laplace} # tempered: levels off near 1/(d - 1)
  ridgeless-gaussian: {method: kernel, kernel: gaussian} # catastrophic: grows
