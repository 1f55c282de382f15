/* The ridge_path solver: for each n, one Lanczos basis that grows until it serves the smallest ridge, and with it all
 * the others. Exact noise takes a basis that spans everything. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/sums.h"
#include "solve/krylov/forecast.h"
#include "solve/krylov/ridge.h"

/* Solved ridges wait for the receiver until they hold so many values. */
static constexpr double WAITING_VALUES = 1e7;

/* Where the basis must span everything, wider blocks get there sooner. */
static constexpr int EXACT_WIDTH = 48;

static size_t label_width(const struct system *system) { return 1 + larger(system->draws, PROBES); }
static size_t block_width(const struct system *system) {
    return larger(label_width(system), system->exact ? EXACT_WIDTH : 0);
}

static double values_of_ridge(const struct system *system, double size) {
    return 2 * (double)label_width(system) * (double)system->test->count + 3 * size * (double)block_width(system);
}

/* Whether `count` ridges predict sooner from the basis's own kernel sums than each from its weights. */
static bool projects_basis(const struct system *system, double count, double size) {
    const double value = gram_seconds(system->kernel, system->train->d) * gram_flop_rate() / 2; /* in columns */
    return count * (value + 2 * (double)label_width(system)) > value + size &&
           size * (double)system->test->count < 5 * WAITING_VALUES;
}

static struct product_cost product_of(const struct system *system, size_t n, int ranks) {
    return product_cost(system, n, block_width(system), false, ranks, system->bytes / 4);
}

static double steps_seconds(const struct system *system, size_t n, double steps, int ranks) {
    const struct product_cost product = product_of(system, n, ranks);
    const double width = (double)block_width(system), values = (double)n / ranks * width;
    const double orthogonal =
        values * ((4 * width * steps / 2 + 30 * width) / gram_flop_rate() * 1.2 + steps / 2 * 5e-10);
    return product.first + steps * (product.later + orthogonal + 1e-4 +
                                    (system->exact ? 0 : steps * width * width * 1.5e-8) + 8e-5 * width * log2(ranks));
}

static double expected_steps(const struct system *system, const struct fit *fit) {
    const double all = ceil((double)fit->n / (double)block_width(system));
    return system->exact ? all : fmin(all, forecast_steps(system, fit, block_width(system)));
}

static double fixed_bytes(const struct system *system, size_t n, int ranks) {
    const double width = (double)block_width(system);
    return sizeof(double) * 8 * width * (width + (double)system->test->count) + scene_bytes(system) +
           product_of(system, n, ranks).bytes +
           sizeof(double) * (6 * WAITING_VALUES + (system->exact ? 512.0 * (double)n : 0));
}

struct path {
    const struct system *system;
    const struct scene *scene;
    struct receiver receiver;
    struct lanczos lanczos;
    double rounding;
    struct ridge *ridges;
    struct ridge **open; /* by ascending ridge */
    size_t open_count;
};

static void give_up(const struct path *path, struct ridge *ridge, enum record_status status) {
    ridge_shrink(ridge);
    ridge->solution.iterations = (double)path->lanczos.steps;
    ridge->solution.status = status;
    if (path->scene->group->rank == 0)
        path->receiver.take(path->receiver.context, &ridge->solution, 1);
}

static void deliver(const struct path *path, struct ridge **solved, size_t count) {
    if (count == 0)
        return;
    if (path->system->exact)
        ridge_integrate(solved, count);
    struct solution *solutions = allocate(count, sizeof *solutions);
    for (size_t r = 0; r < count; r++) {
        struct solution *solution = &solved[r]->solution;
        solution->iterations = (double)path->lanczos.steps;
        solution->columns = allocate(solution->width, sizeof *solution->columns);
        gauge_describe(&solved[r]->gauge, solution->fit->ridge, solved[r]->weight_sizes, solved[r]->predictions,
                       path->system->test->count, solution->columns);
        solutions[r] = *solution;
    }
    if (path->scene->group->rank == 0)
        path->receiver.take(path->receiver.context, solutions, count);
    for (size_t r = 0; r < count; r++)
        ridge_shrink(solved[r]);
    free(solutions);
}

/* Delivers or gives up every open ridge that more steps would not help. */
static void settle(struct path *path) {
    const struct lanczos *lanczos = &path->lanczos;
    const struct scene *scene = path->scene;
    const size_t size = lanczos_before(lanczos, lanczos->steps), count = path->open_count;
    double *projected = projects_basis(path->system, (double)count, (double)size)
                            ? scene_expand(scene, cloud_span(scene->test), lanczos->rows, lanczos->basis, size)
                            : nullptr;
    struct ridge **solved = allocate(count, sizeof(struct ridge *));
    size_t waiting = 0;
    path->open_count = 0;
    for (size_t r = 0; r < count; r++) {
        struct ridge *ridge = path->open[r];
        enum finding finding = ridge_assess(ridge, path->rounding);
        finding = finding == FINDING_HOPELESS ? finding : ridge_look(ridge, scene->test->count, projected);
        if (finding == FINDING_ENOUGH) {
            solved[waiting++] = ridge;
        } else if (finding == FINDING_HOPELESS || lanczos_is_complete(lanczos)) {
            give_up(path, ridge, RECORD_UNRESOLVED);
        } else {
            ridge_shrink(ridge);
            path->open[path->open_count++] = ridge;
        }
        if (r + 1 == count || (double)waiting * values_of_ridge(path->system, (double)size) > WAITING_VALUES) {
            deliver(path, solved, waiting);
            waiting = 0;
        }
    }
    free(solved);
    free(projected);
}

static void drop_smallest(struct path *path, enum record_status status) {
    give_up(path, *path->open++, status);
    path->open_count--;
}

/* Looks at the smallest open ridge, and at the others once that one is solved. */
static void review(struct path *path) {
    const size_t glance = smaller(GLANCE_POINTS, path->system->test->count);
    enum finding finding = FINDING_HOPELESS;
    while (path->open_count > 0 && (finding = ridge_assess(*path->open, path->rounding)) == FINDING_HOPELESS)
        drop_smallest(path, RECORD_UNRESOLVED);
    if (path->open_count == 0)
        return;
    const struct gauge *gauge = &path->open[0]->gauge;
    const struct watcher *watcher = &path->receiver.watcher;
    if (path->scene->group->rank == 0 && watcher->see)
        watcher->see(watcher->context,
                     &(struct headway){gauge->n, path->lanczos.steps, .residual = gauge_residual(gauge)});
    if (finding == FINDING_ENOUGH && ridge_look(*path->open, glance, nullptr) != FINDING_MORE)
        settle(path);
}

/* Past the time that was foreseen, each ridge that holds up the rest gets as long as its rival would take. */
static void grow(struct path *path) {
    const struct system *system = path->system;
    struct lanczos *lanczos = &path->lanczos;
    const size_t n = lanczos->rows.n;
    const int ranks = path->scene->group->size;
    const double columns = (system->bytes - fixed_bytes(system, n, ranks)) / sizeof(double) / (double)n * ranks;
    double allowed = steps_seconds(system, n, expected_steps(system, path->open[0]->solution.fit), ranks);
    while (path->open_count > 0) {
        lanczos_step(lanczos);
        if (lanczos_is_complete(lanczos))
            settle(path);
        else if (!system->exact)
            review(path);
        const double spent = steps_seconds(system, n, (double)lanczos->steps, ranks);
        const bool full = (double)lanczos_before(lanczos, lanczos->steps + 2) > columns;
        if (full && path->open_count > 0 && !system->exact)
            settle(path);
        while (path->open_count > 0 && (full || spent > allowed + path->open[0]->solution.fit->rival)) {
            allowed += path->open[0]->solution.fit->rival;
            drop_smallest(path, RECORD_UNCONVERGED);
        }
    }
}

static void solve_level(const struct scene *scene, size_t n, struct receiver receiver) {
    const struct system *system = scene->system;
    const struct rows rows = rows_of(scene->group, n);
    const size_t width = label_width(system);
    double *labels = rows_new(rows, width, system->labels, system->train->count);
    struct product product = product_start(scene, rows, false, product_of(system, n, scene->group->size).store_bytes);
    struct ridge **open = allocate(system->fit_count, sizeof(struct ridge *));
    struct path path = {system,
                        scene,
                        receiver,
                        lanczos_start(&product, labels, width, block_width(system)),
                        scene_rounding(scene, n) * largest_size(scene->lengths, n),
                        allocate(system->fit_count, sizeof(struct ridge)),
                        open,
                        0};
    for (const struct fit *fit = system->fits; fit < system->fits + system->fit_count; fit++)
        if (fit->n == n) {
            struct ridge *ridge = open[path.open_count] = &path.ridges[path.open_count];
            *ridge = (struct ridge){
                {.lanczos = &path.lanczos, .ridge = fit->ridge},
                gauge_start(system, rows, labels, width, system->targets),
                .solution = {fit, SOLVER_RIDGE_PATH, PRECISION_DOUBLE, .status = RECORD_OK, .width = width}};
            path.open_count++;
        }
    const size_t count = path.open_count;
    grow(&path);
    for (size_t r = 0; r < count; r++)
        gauge_clear(&path.ridges[r].gauge);
    free(path.ridges);
    free(open);
    lanczos_clear(&path.lanczos);
    product_clear(&product);
    free(labels);
}

static void ridge_path_solve(const struct system *system, const struct group *group, struct receiver receiver) {
    struct scene *scene = scene_new(system, group);
    for (size_t n = system->train->count; n > 0; n = largest_n_below(system, n))
        solve_level(scene, n, receiver);
    scene_free(scene);
}

static struct cost level_cost(const struct system *system, size_t n, int ranks) {
    const struct fit *smallest = system->fits;
    while (smallest->n != n)
        smallest++;
    double count = 0;
    for (size_t i = 0; i < system->fit_count; i++)
        count += system->fits[i].n == n;
    const double points = (double)n, m = (double)system->test->count, width = (double)label_width(system),
                 rate = gram_flop_rate();
    const double block = (double)block_width(system), steps = expected_steps(system, smallest),
                 size = fmin(points, steps * block);
    const double value = gram_seconds(system->kernel, system->train->d);
    const double predictions =
        projects_basis(system, count, size)
            ? points * m * (value + 2.4 * size / rate) / ranks + count * 6 * m * size * width / rate
            : count * points * (m * value + 5 * width * (m + size) / rate) / ranks;
    const double exact =
        system->exact ? (2.4 * m * points + count * (m + points) * 20 * block) * points / rate / ranks : 0;
    return (struct cost){
        .seconds = steps_seconds(system, n, steps, ranks) + predictions + exact +
                   count * (steps * block * block * 1e-7 + 3e-9 * m * width),
        .bytes = fixed_bytes(system, n, ranks) + sizeof(double) * (fmin(points, 2 * size) + 3 * block) * points / ranks,
    };
}

static struct cost ridge_path_cost(const struct system *system, int ranks) {
    struct cost total = {.addressable = system->train->count < INT_MAX, .solver = SOLVER_RIDGE_PATH};
    for (size_t n = system->train->count; n > 0; n = largest_n_below(system, n)) {
        const struct cost cost = level_cost(system, n, ranks);
        total.until_saved = n == system->train->count ? cost.seconds : total.until_saved;
        total.seconds += cost.seconds;
        total.bytes = fmax(total.bytes, cost.bytes);
    }
    return total;
}

const struct solver solver_ridge_path = {.code = SOLVER_RIDGE_PATH, .cost = ridge_path_cost, .solve = ridge_path_solve};
