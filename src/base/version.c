#include "base/version.h"

#include <config.h>
#include <hdf5.h>
#include <mpi.h>
#include <sleef.h>
#include <string.h>
#include <yaml.h>

#include "base/blas.h"
#include "base/text.h"

const char version_of_program[] = PACKAGE_VERSION;

char *version_libraries(void) {
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(mpi, &length);
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    return text_format("%.*s\nHDF5 %u.%u.%u\n%s\nSLEEF %d.%d.%d\nlibyaml %s", (int)strcspn(mpi, ",\n"), mpi, major,
                       minor, release, blas_name(), SLEEF_VERSION_MAJOR, SLEEF_VERSION_MINOR, SLEEF_VERSION_PATCHLEVEL,
                       yaml_get_version_string());
}
