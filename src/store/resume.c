#include "store/resume.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/version.h"
#include "store/carry.h"

static bool add_file(const struct resume *resume, const struct store *store, struct error *error) {
    if (!store)
        return false;
    error_set(error, in_file(store->path), "holds results that are not part of this job: ");
    if (job_extends(resume->errand.job, store->job, error))
        return ledger_add_file(resume->done, store, version_of_program, error);
    error_append(error, "; name another file with -o");
    return false;
}

static bool is_unchanged(const struct resume *resume) {
    const struct origin *origin = &resume->old->origin;
    char *text = job_text(resume->errand.job), *old_text = job_text(resume->old->job);
    const bool same = resume->old->format == STORE_FORMAT && strcmp(text, old_text) == 0 &&
                      strcmp(origin->version, version_of_program) == 0 &&
                      memcmp(&origin->shard, &resume->errand.shard, sizeof origin->shard) == 0;
    free(text);
    free(old_text);
    return same;
}

struct resume *resume_survey(const struct output *output, struct errand errand, struct error *error) {
    struct resume *resume = allocate(1, sizeof *resume);
    *resume = (struct resume){errand, output, .done = ledger_new(errand.job)};
    ledger_add_others(resume->done, errand.shard);
    bool ok = true;
    if (output_exists(output)) {
        ok = add_file(resume, resume->old = store_open(output->path, error), error);
        resume->unchanged = ok && is_unchanged(resume);
    }
    if (ok && errand.merged && access(errand.merged, F_OK) == 0) {
        struct store *merged = store_open(errand.merged, error);
        ok = add_file(resume, merged, error);
        store_close(merged);
    }
    if (ok && (resume->unchanged || output_has_room(output, store_bytes(errand.job, errand.shard), error)))
        return resume;
    resume_free(resume);
    return nullptr;
}

void resume_free(struct resume *resume) {
    if (!resume)
        return;
    ledger_free(resume->done);
    store_close(resume->old);
    free(resume);
}

bool resume_prepare(const struct resume *resume, struct error *error) {
    if (resume->unchanged)
        return true;
    const struct output *output = resume->output;
    struct store *store =
        store_create(output->temporary, resume->errand.job, (struct origin){version_of_program, resume->errand.shard});
    if (store && resume->old && !carry_results(resume->old, store, output, error)) {
        store_close(store);
        return false;
    }
    return store && store_close(store) ? output_publish(output, error) : output_failed(output, error);
}
