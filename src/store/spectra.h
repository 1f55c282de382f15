/* What the theory needs of a job's data files, kept in the results file so that analysis reads no other. */
#ifndef TEMPERED_STORE_SPECTRA_H
#define TEMPERED_STORE_SPECTRA_H

#include "base/hdf.h"
#include "job/job.h"

double spectra_bytes(const struct job *job);

/** The job's data must be open, or the job be one that spectra_read has completed. */
bool spectra_write(hid_t file, const struct job *job);

/** Gives the job its levels or its estimates. A model whose estimates the file lacks gets none. */
bool spectra_read(hid_t file, struct job *job);

#endif
