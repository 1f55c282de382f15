# All that a build needs, without root. docs/cluster.md has the commands.
name: tempered
channels: [conda-forge, nodefaults]
dependencies:
  - gcc>=16
  - gcc_linux-64>=16
  - make
  - autoconf
  - automake
  - pkg-config
  - openmpi
  - hdf5=*=mpi_openmpi_*
  - scalapack
  - libblas=*=*openblas
  - libhwloc
  - libxml2-devel  # pkg-config wants these two for hwloc
  - zlib
  - yaml
  - muparser
  - sleef
  - gsl
  - xxhash
  - mpfr
  - gmp
  - libmatio
  - gnuplot
