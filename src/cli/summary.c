#include "cli/summary.h"

#include <math.h>

#include "analysis/cells.h"
#include "base/text.h"
#include "cli/cli.h"
#include "store/states.h"

static bool check_whole(const char *path, struct tally *tally, struct error *error) {
    struct store *store = store_open(path, error);
    bool ok = store != nullptr;
    for (size_t i = 0; ok && i < store->job->model_count; i++)
        ok = tally_model(store, &store->job->models[i], tally, error);
    store_close(store);
    return ok && (tally->records_done == tally->records ||
                  fail(error, in_file(path), "%zu records did not reach the file; run again",
                       tally->records - tally->records_done));
}

static bool check_shard(const struct output *output, struct errand errand, struct error *error) {
    struct resume *resume = resume_survey(output, errand, error);
    if (!resume)
        return false;
    size_t missing = 0;
    ledger_count_missing(resume->done, 1, &missing);
    resume_free(resume);
    return missing == 0 || fail(error, in_file(output->path), "%zu fits did not reach the file; run again", missing);
}

int summarise_done(const struct output *output, const char *path, struct errand errand, const struct plan *plan,
                   double seconds) {
    struct error error;
    struct tally tally = {0};
    if (errand.shard.count ? !check_shard(output, errand, &error) : !check_whole(path, &tally, &error)) {
        refuse(&error);
        return STATUS_FAILED;
    }
    states_remove_all(path);
    if (errand.shard.count)
        fprintf(stderr, "%s: shard %zu of %zu done", path, errand.shard.index, errand.shard.count);
    else
        fprintf(stderr, "%s: %zu of %zu cells done", path, tally.done, tally.cells);
    if (tally.failed)
        fprintf(stderr, ", %zu unresolved", tally.failed);
    const int ranks = plan->machine.ranks;
    if (plan->tasks)
        fprintf(stderr, "; %zu task%s took %s on %d rank%s\n", plan->tasks, plan->tasks == 1 ? "" : "s",
                text_duration(seconds).text, ranks, ranks == 1 ? "" : "s");
    else
        fputs("; nothing was left to run\n", stderr);
    return STATUS_DONE;
}

/* Whether the run had all the time that it is ever likely to get. A warning that comes early is a user's own. */
static bool had_its_time(const struct ending *ending, double limit) {
    return ending->cause == STOP_WARNING ? stop_seconds_left() < limit / 2 : ending->cause != STOP_SIGNAL;
}

int summarise_stopped(const char *path, const struct ending *ending, double limit) {
    const struct progress *progress = &ending->progress;
    if (!ending->yielded && had_its_time(ending, limit)) {
        fprintf(stderr, "tempered: %s: no progress %s the time limit of %s", path,
                ending->cause == STOP_WARNING ? "before USR1 came, late in" : "within", text_duration(limit).text);
        if (isfinite(ending->shortest_declined))
            fprintf(stderr, ": a task needs about %s before it can save anything",
                    text_duration(ending->shortest_declined).text);
        fputs("; give it more time or more ranks\n", stderr);
        return STATUS_FAILED;
    }
    static const char *const causes[] = {[STOP_NONE] = "as no other task fits in the time left",
                                         [STOP_SIGNAL] = "by a signal",
                                         [STOP_WARNING] = "by a signal",
                                         [STOP_TIME] = "at the time limit"};
    fprintf(stderr, "%s: stopped %s, after %zu of %zu tasks; run it again to resume\n", path, causes[ending->cause],
            progress->tasks_done, progress->tasks);
    return STATUS_STOPPED;
}
