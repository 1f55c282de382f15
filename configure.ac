AC_PREREQ([2.69])
AC_INIT([tempered], [0.3.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is needed to run autoreconf])])
PKG_CHECK_MODULES([MPI], [ompi-c])
PKG_CHECK_MODULES([SCALAPACK], [scalapack-openmpi])
PKG_CHECK_MODULES([HDF5], [hdf5-openmpi >= 1.10.7])
PKG_CHECK_MODULES([SUPPORT], [yaml-0.1 muparser sleef libxxhash mpfr gmp hwloc >= 2.2])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CHECK_HEADER([Random123/philox.h], [], [AC_MSG_ERROR([Random123 is needed])])
AC_CHECK_LIB([m], [exp])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([csv_parse], [csv], [], [AC_MSG_ERROR([libcsv is needed])])
# Not through pkg-config, which adds GSL's own slow BLAS.
AC_SEARCH_LIBS([gsl_stats_median], [gsl], [], [AC_MSG_ERROR([GSL 2.5 or later is needed])])

AC_ARG_VAR([MPIRUN], [the launcher that a bare `tempered run' starts])
AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun], [mpirun])
AC_DEFINE_UNQUOTED([MPIRUN], ["$MPIRUN"], [Open MPI's launcher.])

AC_ARG_VAR([PYTHON], [for the tests: Python with pytest, pytest-xdist, h5py, xarray, h5netcdf, PyYAML, mpmath, gmpy2 and scikit-learn])
AC_PATH_PROG([PYTHON], [python3], [python3])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
