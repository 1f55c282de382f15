#ifndef TEMPERED_BASE_VERSION_H
#define TEMPERED_BASE_VERSION_H

extern const char version_of_program[];

/** The libraries in use, one to a line. Needs no running MPI. The caller frees the text. */
char *version_libraries(void);

#endif
