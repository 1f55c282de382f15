/* A run's progress on standard error: one line that is redrawn on a terminal, and plain lines now and then in a log. */
#ifndef TEMPERED_CLI_PROGRESS_H
#define TEMPERED_CLI_PROGRESS_H

#include "sweep/sweep.h"

struct meter {
    bool terminal, drawn;
    double due; /**< elapsed seconds */
};

struct meter meter_start(void);
void meter_show(struct meter *meter, const struct progress *progress);
void meter_end(const struct meter *meter);

#endif
