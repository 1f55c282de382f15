#include "unit.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "sweep/schedule.h"

static const int rank_counts[] = {1, 2, 3, 7, 16, 60, 256};

static struct job *mixed_job(size_t trials, size_t largest, const char *solver) {
    char *text =
        text_format("trials: %zu\n"
                    "data: {source: sphere}\n"
                    "grid: {d: [3, 9], n: {from: 10, to: %zu, count: 6, scale: log}, noise: [0, 1], ridge: [0, 1]}\n"
                    "models:\n"
                    "  a: {method: kernel, kernel: laplace, bandwidth: [1, 2], solver: %s}\n"
                    "  b: {method: kernel, kernel: gaussian, bandwidth: 1/n, solver: %s}\n",
                    trials, largest, solver, solver);
    struct error error;
    struct job *job = job_parse(text, "test", &error);
    assert_true(job && job_open_data(job, &error));
    free(text);
    return job;
}

static struct plan *plan_for(const struct job *job, int ranks) {
    struct error error;
    struct plan *plan = plan_new(job, nullptr, &(struct machine){ranks, 1, .node_bytes = 1e11}, 0, &error);
    assert_non_null(plan);
    return plan;
}

static void check_cover(const struct job *job, const struct model *model, const struct plan *plan) {
    const size_t trials = job->study.trials;
    int *seen = allocate(model_fits(model) * trials, sizeof *seen);
    struct backlog *backlog = backlog_new(plan);
    for (const struct batch *batch = nullptr; (batch = backlog_take(backlog, plan->machine.ranks));)
        for (size_t i = 0; batch->task.model == model && i < batch->task.fit_count; i++)
            for (size_t t = 0; t < batch->task.trials; t++)
                seen[batch->task.fits[i] * trials + batch->task.first_trial + t]++;
    for (size_t i = 0; i < model_fits(model) * trials; i++)
        assert_int_equal(seen[i], 1);
    backlog_free(backlog);
    free(seen);
}

void test_plans_cover_each_record_once(void **) {
    for (size_t trials = 1; trials < 300; trials = 3 * trials + 2) {
        struct job *job = mixed_job(trials, 20000 / trials, "auto");
        for (size_t i = 0; i < COUNT_OF(rank_counts); i++) {
            struct plan *plan = plan_for(job, rank_counts[i]);
            assert_int_equal(plan->tasks, (2 * 2 + 2 * 6) * trials);
            check_cover(job, &job->models[0], plan);
            check_cover(job, &job->models[1], plan);
            plan_free(plan);
        }
        job_free(job);
    }
}

static void check_busy(size_t largest, const char *solver, uintmax_t percent) {
    for (size_t trials = 1; trials < 30; trials = 2 * trials + 1) {
        struct job *job = mixed_job(trials, largest, solver);
        for (size_t i = 0; i < COUNT_OF(rank_counts); i++) {
            struct plan *plan = plan_for(job, rank_counts[i]);
            const double busy = schedule_busy(plan);
            assert_in_range((uintmax_t)(100 * busy), percent, 100);
            plan_free(plan);
        }
        job_free(job);
    }
}

void test_plans_keep_ranks_busy(void **) {
    check_busy(40000, "dense", 90);
    check_busy(400000, "auto", 80); /* iterations gain less from a wide group */
}

static void check_cluster(size_t trials, size_t largest, const char *solver, int ranks) {
    constexpr int PER_NODE = 50;
    struct job *job = mixed_job(trials, largest, solver);
    struct error error;
    struct plan *plan = plan_new(job, nullptr, &(struct machine){ranks, PER_NODE, .node_bytes = 2.5e11}, 0, &error);
    assert_non_null(plan);
    assert_in_range((uintmax_t)(100 * schedule_busy(plan)), 90, 100);
    check_cover(job, &job->models[0], plan);
    plan_free(plan);
    job_free(job);
}

void test_plans_keep_a_cluster_busy(void **) {
    for (int ranks = 1000; ranks <= 10000; ranks *= 10)
        for (size_t trials = 3; trials < 1000; trials *= 7) {
            check_cluster(trials, 200000, "dense", ranks);
            check_cluster(trials, 2000000, "auto", ranks);
        }
}
