AM_CPPFLAGS = -D_GNU_SOURCE -DSLURM_FOLDER='"$(slurmdir)"' -I$(srcdir)/src \
    $(MPI_CFLAGS:-I%=-isystem%) $(HDF5_CFLAGS:-I%=-isystem%) $(SUPPORT_CFLAGS)
AM_CFLAGS = -std=c23 -fopenmp-simd -fno-math-errno \
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
# The vector libraries and the main one point to each other.
LDADD = libtempered.a $(vector_libraries) libtempered.a $(vector_libraries) libtempered.a \
    $(SCALAPACK_LIBS) -lhdf5_hl $(HDF5_LIBS) $(MPI_LIBS) $(SUPPORT_LIBS)

bin_PROGRAMS = tempered
tempered_SOURCES = \
    src/cli/arguments.c src/cli/axes.c src/cli/axes.h src/cli/choose.c src/cli/choose.h src/cli/cli.h src/cli/launch.c \
    src/cli/launch.h src/cli/main.c src/cli/merge.c src/cli/plan.c src/cli/plot.c src/cli/progress.c \
    src/cli/progress.h src/cli/replay.c src/cli/report.c src/cli/run.c src/cli/sbatch.c src/cli/sbatch.h \
    src/cli/status.c src/cli/summary.c src/cli/summary.h src/cli/table.c src/cli/table.h src/cli/theory.c \
    src/cli/verdict.c

noinst_LIBRARIES = libtempered.a $(vector_libraries)
libtempered_a_SOURCES = \
    src/base/algebra.c src/base/algebra.h src/base/blas.c src/base/blas.h src/base/clock.h src/base/error.c \
    src/base/error.h src/base/formula.c src/base/formula.h src/base/gamma.h src/base/gaps.c src/base/gaps.h \
    src/base/group.c src/base/group.h src/base/hdf.c src/base/hdf.h src/base/linalg.h src/base/memory.c \
    src/base/memory.h src/base/node.c src/base/node.h src/base/numbers.h src/base/param.c src/base/param.h \
    src/base/random.c src/base/random.h src/base/record.c src/base/record.h src/base/sums.h src/base/text.c \
    src/base/text.h src/base/twins.c src/base/twins.h src/base/version.c src/base/version.h \
    src/spectrum/learning.c src/spectrum/learning.h src/spectrum/recipe.c src/spectrum/recipe.h \
    src/spectrum/sequence.c src/spectrum/sequence.h src/spectrum/spectrum.c src/spectrum/spectrum.h \
    src/spectrum/stand_in.c src/spectrum/stand_in.h \
    src/data/classes.c src/data/classes.h src/data/columns.c src/data/columns.h src/data/components.c \
    src/data/components.h src/data/csv_layout.c src/data/csv_layout.h src/data/csv_rows.c src/data/csv_rows.h \
    src/data/data.c src/data/data.h src/data/features.c src/data/levels_file.c src/data/levels_file.h src/data/noise.c \
    src/data/noise.h src/data/pool.c src/data/pool.h src/data/rotation.c src/data/sheet.c src/data/sheet.h \
    src/data/sheet_csv.c src/data/sheet_hdf5.c src/data/synthetic.c src/data/table.c src/data/table_classes.c \
    src/data/table_classes.h \
    src/data/images/cifar10.c src/data/images/images.c src/data/images/images.h src/data/images/mnist.c \
    src/data/images/svhn.c \
    src/kernels/cloud.c src/kernels/cloud.h src/kernels/gram.c src/kernels/gram.h src/kernels/hardware.h \
    src/kernels/kernel.h src/kernels/lanes.h src/kernels/list.h src/kernels/network.h src/kernels/real.h \
    src/kernels/select.c src/kernels/series.c src/kernels/series.h src/kernels/series_network.c src/kernels/variant.h \
    src/kernels/wide/arithmetic.c src/kernels/wide/arithmetic.h src/kernels/wide/members.h src/kernels/wide/multi.h \
    src/kernels/wide/pair.h \
    src/solve/allotment.c src/solve/allotment.h src/solve/audit.c src/solve/audit.h src/solve/choice.c \
    src/solve/choice.h src/solve/dense.c src/solve/evidence.c src/solve/evidence.h src/solve/exact_noise.c \
    src/solve/exact_noise.h src/solve/features.h src/solve/matrix.c src/solve/matrix.h src/solve/repeats.c \
    src/solve/repeats.h src/solve/rounding.c src/solve/rounding.h src/solve/solver.c src/solve/solver.h \
    src/solve/stage.c src/solve/stage.h \
    src/solve/krylov/cg.c src/solve/krylov/cg.h src/solve/krylov/checkpoint.c src/solve/krylov/checkpoint.h \
    src/solve/krylov/deflation.c src/solve/krylov/deflation.h src/solve/krylov/forecast.c src/solve/krylov/forecast.h \
    src/solve/krylov/gauge.c src/solve/krylov/gauge.h src/solve/krylov/integrate.c src/solve/krylov/integrate.h \
    src/solve/krylov/iterative.c src/solve/krylov/lanczos.c src/solve/krylov/lanczos.h src/solve/krylov/neighbours.c \
    src/solve/krylov/neighbours.h src/solve/krylov/nystrom.c src/solve/krylov/nystrom.h \
    src/solve/krylov/preconditioner.c src/solve/krylov/preconditioner.h src/solve/krylov/product.c \
    src/solve/krylov/product.h src/solve/krylov/ridge.c src/solve/krylov/ridge.h src/solve/krylov/ridge_path.c \
    src/solve/krylov/rows.c src/solve/krylov/rows.h src/solve/krylov/scene.c src/solve/krylov/scene.h \
    src/solve/krylov/shifted.c src/solve/krylov/shifted.h src/solve/krylov/vecchia.c src/solve/krylov/vecchia.h \
    src/solve/extended/answer.c src/solve/extended/answer.h src/solve/extended/cost.c src/solve/extended/dual.c \
    src/solve/extended/extended.c src/solve/extended/map.c src/solve/extended/map.h src/solve/extended/polynomials.c \
    src/solve/extended/polynomials.h src/solve/extended/primal.c src/solve/extended/rank.c src/solve/extended/rank.h \
    src/solve/extended/sides.h src/solve/extended/slabs.c src/solve/extended/slabs.h \
    src/solve/local/nearest.c src/solve/local/nearest.h src/solve/local/sieve.c src/solve/local/sieve.h \
    src/solve/local/smoother.c src/solve/local/smoother.h src/solve/local/tree.c src/solve/local/tree.h \
    src/models/inits.c src/models/inits.h src/models/kernel_regression.c src/models/knn.c src/models/labels.c \
    src/models/labels.h src/models/local.c src/models/local.h src/models/method.c src/models/method.h \
    src/models/mistakes.c src/models/mistakes.h src/models/model.c src/models/model.h src/models/nadaraya_watson.c \
    src/models/polynomial_regression.c src/models/random_features.c src/models/regression.c src/models/regression.h \
    src/models/score.c src/models/score.h \
    src/theory/basis.c src/theory/basis.h src/theory/gegenbauer.c src/theory/gegenbauer.h src/theory/harmonics.c \
    src/theory/harmonics.h src/theory/meridian.c src/theory/meridian.h src/theory/profile.c src/theory/profile.h \
    src/theory/regime.c src/theory/regime.h src/theory/sampled.c src/theory/sampled.h src/theory/sphere.c \
    src/theory/sphere.h src/theory/target.c src/theory/target.h src/theory/theory.c src/theory/theory.h \
    src/job/check.c src/job/document.c src/job/document.h src/job/emit.c src/job/extend.c src/job/job.c src/job/job.h \
    src/job/settings.c src/job/settings.h src/job/shard.c src/job/shard.h \
    src/store/array.c src/store/array.h src/store/carry.c src/store/carry.h src/store/fields.h src/store/journal.c \
    src/store/journal.h src/store/ledger.c src/store/ledger.h src/store/merge.c src/store/merge.h src/store/output.c \
    src/store/output.h src/store/records.c src/store/replay_file.c src/store/replay_file.h src/store/resume.c \
    src/store/resume.h src/store/scales.c src/store/scales.h src/store/slab.c src/store/slab.h src/store/spectra.c \
    src/store/spectra.h src/store/states.c src/store/states.h src/store/store.c src/store/store.h \
    src/sweep/allocation.c src/sweep/allocation.h src/sweep/dispatch.c src/sweep/dispatch.h src/sweep/keeper.c \
    src/sweep/keeper.h src/sweep/limits.c src/sweep/limits.h src/sweep/machine.c src/sweep/machine.h \
    src/sweep/message.h src/sweep/plan.c src/sweep/plan.h src/sweep/roster.c src/sweep/roster.h src/sweep/schedule.c \
    src/sweep/schedule.h src/sweep/stop.c src/sweep/stop.h src/sweep/sweep.c src/sweep/sweep.h \
    analysis/axes.c analysis/axes.h analysis/cells.c analysis/cells.h analysis/curve.c analysis/curve.h \
    analysis/curve_file.c analysis/curve_file.h analysis/curves.c analysis/curves.h analysis/decompose.c \
    analysis/decompose.h analysis/ending.c analysis/ending.h analysis/errors.c analysis/errors.h analysis/rules.c \
    analysis/rules.h analysis/verdict.c analysis/verdict.h \
    analysis/plot/draw.h analysis/plot/facets.c analysis/plot/facets.h analysis/plot/figure.c analysis/plot/figure.h \
    analysis/plot/gnuplot.c analysis/plot/gnuplot.h analysis/plot/kinds.c analysis/plot/kinds.h analysis/plot/lines.c \
    analysis/plot/map.c analysis/plot/page.c analysis/plot/page.h analysis/plot/range.c analysis/plot/range.h \
    analysis/plot/request.c analysis/plot/request.h

# One source, compiled once for each instruction set and precision. src/kernels/select.c chooses at run time.
kernel_sources = \
    src/kernels/gaussian.c src/kernels/laplace.c src/kernels/matern.c src/kernels/linear.c \
    src/kernels/polynomial.c src/kernels/relu.c src/kernels/erf.c
vector_sources = $(kernel_sources) \
    src/kernels/vector.c src/kernels/measure.c src/kernels/multiply.c src/kernels/symmetric.c
block_sources = src/kernels/wide/blocks.c src/kernels/wide/points.c
wide_sources = $(kernel_sources) $(block_sources) src/kernels/wide/triangle.c
single_sources = $(vector_sources) src/kernels/formula_table.c
double_sources = $(vector_sources) $(block_sources) src/kernels/formula.c src/kernels/weights.c src/kernels/wide/blas.c
pair_sources = $(wide_sources) src/kernels/wide/pair_functions.c src/kernels/wide/pair_product.c
multi_sources = $(wide_sources) src/kernels/wide/multi_decay.c src/kernels/wide/multi_product.c
vector_cflags = $(AM_CFLAGS) -ffp-contract=fast
pair_cflags = -DVECTOR_PAIR -ffp-contract=off

vector_libraries = libportable_single.a libportable.a libportable_pair.a libmulti.a libmulti_short.a
libportable_a_SOURCES = $(double_sources)
libportable_a_CFLAGS = $(vector_cflags)
libportable_single_a_SOURCES = $(single_sources)
libportable_single_a_CFLAGS = $(libportable_a_CFLAGS) -DVECTOR_SINGLE
libportable_pair_a_SOURCES = $(pair_sources)
libportable_pair_a_CFLAGS = $(libportable_a_CFLAGS) $(pair_cflags)
libmulti_a_SOURCES = $(multi_sources)
libmulti_a_CFLAGS = $(AM_CFLAGS) -DVECTOR_MULTI
libmulti_short_a_SOURCES = $(multi_sources)
libmulti_short_a_CFLAGS = $(libmulti_a_CFLAGS) -DMULTI_SHORT
if X86_64
vector_libraries += libavx2_single.a libavx2.a libavx2_pair.a libavx512_single.a libavx512.a libavx512_pair.a
libavx2_a_SOURCES = $(double_sources)
libavx2_a_CFLAGS = $(vector_cflags) -DVECTOR_AVX2 -mavx2 -mfma
libavx2_single_a_SOURCES = $(single_sources)
libavx2_single_a_CFLAGS = $(libavx2_a_CFLAGS) -DVECTOR_SINGLE
libavx2_pair_a_SOURCES = $(pair_sources)
libavx2_pair_a_CFLAGS = $(libavx2_a_CFLAGS) $(pair_cflags)
libavx512_a_SOURCES = $(double_sources)
libavx512_a_CFLAGS = $(vector_cflags) -DVECTOR_AVX512 -mavx512f
libavx512_single_a_SOURCES = $(single_sources)
libavx512_single_a_CFLAGS = $(libavx512_a_CFLAGS) -DVECTOR_SINGLE
libavx512_pair_a_SOURCES = $(pair_sources)
libavx512_pair_a_CFLAGS = $(libavx512_a_CFLAGS) $(pair_cflags)
endif

if HAVE_CMOCKA
check_PROGRAMS = unit-tests
unit_tests_SOURCES = \
    tests/unit/arithmetic.c tests/unit/array.c tests/unit/base.c tests/unit/gram.c tests/unit/main.c \
    tests/unit/nodes.c tests/unit/plan.c tests/unit/unit.h
unit_tests_LDADD = $(LDADD) $(CMOCKA_LIBS)
endif

EXTRA_PROGRAMS = bench-product
bench_product_SOURCES = tests/bench/product.c
CLEANFILES = $(EXTRA_PROGRAMS)

check-local: tempered $(check_PROGRAMS)
	@test -n "$(check_PROGRAMS)" || { echo "the tests need cmocka; install it and configure again" >&2; exit 1; }
	./unit-tests
	TEMPERED=$(abs_builddir)/tempered MPIRUN=$(MPIRUN) PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest -q -n 2 -p no:cacheprovider $(srcdir)/tests/cli
	TEMPERED=$(abs_builddir)/tempered PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$(abs_srcdir)/tests/cli \
	    $(PYTHON) -m pytest -q -rs -n 2 -p no:cacheprovider $(srcdir)/tests/cluster

# For .ci/run, which lints with the flags of the build.
print-flags:
	@echo $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(AM_CFLAGS)
.PHONY: print-flags

jobsdir = $(pkgdatadir)/jobs
dist_jobs_DATA = jobs/demo.yaml jobs/trichotomy.yaml jobs/scaling.yaml jobs/power-law.yaml \
    jobs/conjecture.yaml jobs/tangent.yaml jobs/million.yaml jobs/double-descent.yaml jobs/peak.yaml \
    jobs/interpolation.yaml jobs/four-million.yaml jobs/four-million.sbatch jobs/mnist.yaml \
    jobs/mnist-theory.yaml jobs/manifold.yaml
dist_jobs_SCRIPTS = jobs/fetch
slurmdir = $(pkgdatadir)/slurm
dist_slurm_DATA = slurm/site.sh slurm/common.sh slurm/node.sbatch slurm/sweep.sbatch slurm/array.sbatch
dist_slurm_SCRIPTS = slurm/submit
dist_doc_DATA = README.md CHANGELOG.md LICENSE docs/job-file.md docs/commands.md docs/definitions.md \
    docs/solvers.md docs/theory.md docs/verdict.md docs/results-file.md docs/performance.md docs/architecture.md docs/demo.svg \
    docs/cluster.md docs/catastrophic.md docs/double-descent.svg docs/peak.svg docs/interpolation.svg \
    docs/real-data.md docs/mnist.svg docs/mnist-theory.svg docs/manifold.svg
EXTRA_DIST = setup environment.yml tests/cli tests/cluster tests/data tests/bench
