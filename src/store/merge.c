/* Files are opened one at a time beside the leading one, as an array may have thousands. */
#include "store/merge.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/carry.h"
#include "store/ledger.h"

static constexpr int RANGES_NAMED = 20;

struct merge {
    struct parts parts;
    const struct output *output;
    size_t files;        /* the parts, and the output if it exists */
    struct store *lead;  /* whose job extends all the others */
    struct shard *given; /* by each file */
    size_t shards;       /* of the first that is a shard, or 0 */
    struct ledger *done;
};

static struct store *open_file(const struct merge *merge, size_t index, struct error *error) {
    return store_open(index < merge->parts.count ? merge->parts.paths[index] : merge->output->path, error);
}

static bool find_lead(struct merge *merge, struct error *error) {
    for (size_t i = 0; i < merge->files; i++) {
        struct store *store = open_file(merge, i, error);
        if (!store)
            return false;
        merge->given[i] = store->origin.shard;
        merge->shards = merge->shards ? merge->shards : store->origin.shard.count;
        struct error unused = {""};
        const bool wider = !merge->lead || (job_extends(store->job, merge->lead->job, &unused) &&
                                            !job_extends(merge->lead->job, store->job, &unused));
        store_close(wider ? merge->lead : store);
        merge->lead = wider ? store : merge->lead;
    }
    return true;
}

/* Results of an earlier merge may have had another tolerance; they are kept as `run` would keep them. */
static bool check_part(const struct merge *merge, const struct store *store, struct error *error) {
    const struct store *lead = merge->lead;
    error_set(error, in_file(store->path), "is not part of the job in %s: ", lead->path);
    if (!job_extends(lead->job, store->job, error))
        return false;
    error_append(error, "its tolerance is %g", store->job->study.tolerance);
    return store->job->study.tolerance == lead->job->study.tolerance || output_is(merge->output, store->path) ||
           output_is(merge->output, lead->path);
}

/* Checks the files and notes what they hold; or, given the new file, copies them. The output comes first, so that its
 * results stay where a part has them too. */
static bool each_file(const struct merge *merge, const struct store *to, struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < merge->files; i++) {
        struct store *store = open_file(merge, (merge->parts.count + i) % merge->files, error);
        ok = store && (to ? carry_results(store, to, merge->output, error)
                          : check_part(merge, store, error) &&
                                ledger_add_file(merge->done, store, merge->lead->origin.version, error));
        store_close(store);
    }
    return ok;
}

enum state { COMPLETE, ABSENT, UNFINISHED };

/* As in "; shards 1,3-5 of 8 are not among the files". */
static void name_shards(const enum state *states, size_t shards, enum state state, struct error *note) {
    struct error list = {""};
    size_t named = 0, ranges = 0;
    for (size_t first = 0, end = 0; first < shards; first = end) {
        while (end < shards && states[end] == states[first])
            end++;
        if (states[first] != state)
            continue;
        named += end - first;
        if (++ranges <= RANGES_NAMED)
            error_append(&list, "%s%zu", ranges > 1 ? "," : "", first);
        if (ranges <= RANGES_NAMED && end - first > 1)
            error_append(&list, "-%zu", end - 1);
    }
    if (named > 0)
        error_append(note, "; shard%s %s%s of %zu %s %s", named > 1 ? "s" : "", list.message,
                     ranges > RANGES_NAMED ? ",..." : "", shards, named > 1 ? "are" : "is",
                     state == ABSENT ? "not among the files"
                                     : "unfinished, or left fits to a JOB.h5 that is not named");
}

static void name_models(const struct merge *merge, struct error *note) {
    const struct job *job = merge->lead->job;
    for (const struct model *model = job->models; model < job->models + job->model_count; model++)
        for (size_t row = 0, trials = job->study.trials, rows = model_fits(model) * trials; row < rows; row++)
            if (!ledger_has(merge->done, model, row / trials, row % trials)) {
                const struct position position = model_position(model, model_cell_of(model, row / trials, 0));
                error_append(note, "; model '%s' first lacks trial %zu at d = %.0f, n = %.0f", model->name,
                             row % trials, model_value(model, AXIS_D, &position),
                             model_value(model, AXIS_N, &position));
                break;
            }
}

/* Leaves the note empty if nothing is missing. */
static void name_missing(const struct merge *merge, struct error *note) {
    const size_t shards = larger(merge->shards, 1);
    size_t *missing = allocate(shards, sizeof *missing), total = 0;
    enum state *states = allocate(shards, sizeof *states);
    ledger_count_missing(merge->done, shards, missing);
    for (size_t shard = 0; shard < shards; shard++) {
        total += missing[shard];
        states[shard] = missing[shard] ? ABSENT : COMPLETE;
    }
    for (const struct shard *given = merge->given; given < merge->given + merge->files; given++)
        if (given->count == shards && missing[given->index])
            states[given->index] = UNFINISHED;
    note->message[0] = '\0';
    if (total > 0)
        error_append(note, "%zu fit%s missing", total, total > 1 ? "s are" : " is");
    name_shards(states, merge->shards, ABSENT, note);
    name_shards(states, merge->shards, UNFINISHED, note);
    if (merge->shards == 0)
        name_models(merge, note);
    free(states);
    free(missing);
}

static bool write_merged(const struct merge *merge, struct error *error) {
    const struct output *output = merge->output;
    const struct origin origin = {.version = merge->lead->origin.version};
    if (!output_has_room(output, store_bytes(merge->lead->job, origin.shard), error))
        return false;
    struct store *store = store_create(output->temporary, merge->lead->job, origin);
    if (store && !each_file(merge, store, error)) {
        store_close(store);
        return false;
    }
    return store && store_close(store) ? output_publish(output, error) : output_failed(output, error);
}

bool merge_parts(struct parts parts, const struct output *output, struct error *error) {
    struct merge merge = {parts, output, .files = parts.count + output_exists(output)};
    merge.given = allocate(merge.files, sizeof *merge.given);
    bool ok = find_lead(&merge, error) && merge.lead;
    merge.done = ok ? ledger_new(merge.lead->job) : nullptr;
    struct error note = {""};
    ok = ok && each_file(&merge, nullptr, error);
    if (ok)
        name_missing(&merge, &note);
    if (ok && note.message[0] && !parts.partial)
        ok = fail(error, in_file(nullptr), "%.8000s; --partial merges what there is", note.message);
    ok = ok && write_merged(&merge, error);
    if (ok)
        *error = note;
    ledger_free(merge.done);
    store_close(merge.lead);
    free(merge.given);
    return ok;
}
