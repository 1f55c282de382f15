# The three kernel regimes of Mallinar et al. (2022), over three decades of n.
# The ridgeless Gaussian at d = 5 outruns double precision, and takes most of the time.
trials: 8
data: {source: sphere, target: 0}
grid:
  d: [5, 10, 15]
  n: {from: 10, to: 1e4, count: 13, scale: log}
  noise: 1
models:
  ridged-gaussian: {method: kernel, kernel: gaussian, ridge: 0.1}
  ridgeless-laplace: {method: kernel, kernel: laplace}
  ridgeless-gaussian: {method: kernel, kernel: gaussian}
