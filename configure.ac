AC_PREREQ([2.71])
AC_INIT([tempered], [0.3.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ < 16
#error
#endif]])], [], [AC_MSG_ERROR([GCC 16 or later is needed: load it, set CC, or build with environment.yml, which has it])])
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
AC_PROG_RANLIB
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg-config is needed to run autoreconf])])
PKG_CHECK_MODULES([MPI], [ompi-c])

# Debian names a library's builds after their MPI. Setting NAME_CFLAGS and NAME_LIBS overrides any of these searches.
AC_ARG_VAR([SCALAPACK_LIBS], [linker flags for ScaLAPACK, LAPACK and the BLAS, with 32-bit integers; as for MKL])
AS_IF([test -z "$SCALAPACK_LIBS"],
      [SCALAPACK_LIBS=$($PKG_CONFIG --libs scalapack-openmpi 2>/dev/null || echo -lscalapack -llapack -lblas)])
hdf5_module=hdf5
PKG_CHECK_EXISTS([hdf5-openmpi], [hdf5_module=hdf5-openmpi])
PKG_CHECK_MODULES([HDF5], [$hdf5_module], [], [HDF5_LIBS=${HDF5_LIBS:--lhdf5}])
PKG_CHECK_MODULES([SUPPORT], [yaml-0.1 muparser sleef libxxhash mpfr gmp zlib hwloc >= 2.2])
# For SVHN. Not through pkg-config, which may add a serial HDF5.
AC_CHECK_HEADER([matio.h], [AC_SEARCH_LIBS([Mat_Open], [matio], [AC_DEFINE([HAVE_MATIO], [1], [matio is linked.])])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CHECK_LIB([m], [exp])
AC_SEARCH_LIBS([pthread_create], [pthread])
# Not through pkg-config, which adds GSL's own slow BLAS.
AC_SEARCH_LIBS([gsl_stats_median], [gsl], [], [AC_MSG_ERROR([GSL 2.5 or later is needed])])

own_CPPFLAGS=$CPPFLAGS own_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_CFLAGS $HDF5_CFLAGS"
hdf5_advice="install libhdf5-openmpi-dev, load a parallel HDF5 module, or set HDF5_CFLAGS and HDF5_LIBS"
AC_CHECK_HEADER([hdf5.h], [], [AC_MSG_ERROR([HDF5 is needed: $hdf5_advice])])
AC_CHECK_DECL([H5_HAVE_PARALLEL], [], [AC_MSG_ERROR([this HDF5 is serial, and one built with MPI is needed: $hdf5_advice])],
              [@%:@include <hdf5.h>])
AC_CHECK_DECL([H5Pset_file_locking], [], [AC_MSG_ERROR([HDF5 1.10.7 or later is needed])], [@%:@include <hdf5.h>])
LIBS="$SCALAPACK_LIBS $MPI_LIBS $LIBS"
AC_CHECK_FUNCS([pdpotrf_ Csys2blacs_handle dpstrf_ dgemm_], [],
               [AC_MSG_ERROR([ScaLAPACK, LAPACK and a BLAS do not link with '$SCALAPACK_LIBS'; set SCALAPACK_LIBS])])
CPPFLAGS=$own_CPPFLAGS LIBS=$own_LIBS

AC_ARG_VAR([MPIRUN], [the launcher that a bare `tempered run' starts])
# It must be that of the library, whichever others are on the path.
AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun], [], [$($PKG_CONFIG --variable=prefix ompi-c || echo /nonexistent)/bin])
AS_IF([test -z "$MPIRUN"], [MPIRUN=mpirun])
AC_DEFINE_UNQUOTED([MPIRUN], ["$MPIRUN"], [Open MPI's launcher.])

AC_ARG_VAR([PYTHON], [for the tests: Python with pytest, pytest-xdist, h5py, xarray, h5netcdf, PyYAML, mpmath, gmpy2 and scikit-learn])
AC_PATH_PROG([PYTHON], [python3], [python3])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

# For `plan --sbatch` before the program is installed.
AC_CONFIG_LINKS([slurm/site.sh:slurm/site.sh slurm/common.sh:slurm/common.sh])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
