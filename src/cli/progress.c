#include "cli/progress.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/launch.h"

static constexpr double REDRAW_SECONDS = 0.2;

/* Lines in a log grow further apart, between these limits. */
static constexpr double LOG_SECONDS_MIN = 10.0;
static constexpr double LOG_SECONDS_MAX = 600.0;

#define CLEAR_LINE "\r\033[K"

struct meter meter_start(void) {
    const bool terminal = launch_has_terminal();
    return (struct meter){.terminal = terminal, .due = terminal ? 0 : LOG_SECONDS_MIN};
}

void meter_show(struct meter *meter, const struct progress *progress) {
    if (progress->elapsed < meter->due)
        return;
    meter->due =
        progress->elapsed +
        (meter->terminal ? REDRAW_SECONDS : fmin(fmax(progress->elapsed / 2, LOG_SECONDS_MIN), LOG_SECONDS_MAX));
    meter->drawn = meter->terminal;
    char solve[80] = "";
    if (progress->headway.n > 0)
        snprintf(solve, sizeof solve, "; n = %zu: iteration %zu, residual %.1e", progress->headway.n,
                 progress->headway.iteration, progress->headway.residual);
    fprintf(stderr, "%s%3.0f%%, %zu of %zu tasks, %s so far, about %s left%s%s", meter->terminal ? CLEAR_LINE : "",
            floor(100 * progress->fraction), progress->tasks_done, progress->tasks,
            text_duration(progress->elapsed).text, text_duration(progress->remaining).text, solve,
            meter->terminal ? "" : "\n");
}

void meter_end(const struct meter *meter) {
    if (meter->drawn)
        fputs(CLEAR_LINE, stderr);
}
