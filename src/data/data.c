#include "data/data.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/node.h"
#include "base/sums.h"
#include "base/text.h"

static constexpr int ROUNDED_LABELS = 32;

const struct source *const sources[] = {&source_sphere, &source_gaussian, &source_cube, &source_spectrum, &source_table,
                                        &source_mnist,  &source_cifar10,  &source_svhn, nullptr};

struct kept_sample {
    struct space space;
    struct sample sample;
};

bool data_open(struct data *data, struct error *error) {
    data->test = allocate(1, sizeof *data->test);
    return data->source->open(data, error);
}

bool data_open_shared(struct data *data, MPI_Comm comm, struct error *error) {
    if (!data->source->share)
        return data_open(data, error);
    MPI_Comm node = node_of(comm);
    int rank = 0, size = 0;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    data->test = allocate(1, sizeof *data->test);
    bool ok = rank > 0 || data->source->open(data, error);
    MPI_Bcast(&ok, sizeof ok, MPI_BYTE, 0, node);
    if (ok && size > 1) {
        MPI_Bcast(&data->summary, sizeof data->summary, MPI_BYTE, 0, node);
        MPI_Bcast(&data->train_rows, sizeof data->train_rows, MPI_BYTE, 0, node);
        MPI_Bcast(&data->held_bytes, sizeof data->held_bytes, MPI_BYTE, 0, node);
        MPI_Bcast(&data->spread, sizeof data->spread, MPI_BYTE, 0, node);
        data->source->share(data, node);
    } else if (!ok) {
        MPI_Bcast(error, sizeof *error, MPI_BYTE, 0, node);
    }
    MPI_Comm_free(&node);
    return ok;
}

void data_clear(struct data *data) {
    if (data->test)
        sample_clear(&data->test->sample);
    free(data->test);
    if (data->state)
        data->source->close(data->state);
    for (size_t i = 0; i < PARAMS_MAX; i++)
        setting_clear(&data->settings[i]);
    free(data->levels);
    free(data->notes);
}

double data_file_bytes(const struct data *data) {
    double bytes = 0;
    struct stat status;
    for (const struct setting *setting = data->settings; setting < data->settings + PARAMS_MAX; setting++)
        for (size_t i = 0; setting_is_path(setting) && i < setting->count; i++)
            if (stat(setting->values[i].text, &status) == 0)
                bytes += S_ISDIR(status.st_mode) ? INFINITY : (double)status.st_size;
    return bytes;
}

void data_note(struct data *data, const char *format, ...) {
    struct error line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    char *notes = text_format("%stempered: %s\n", data->notes ? data->notes : "", line.message);
    free(data->notes);
    data->notes = notes;
}

size_t data_width(const struct data *data, struct space space, size_t n) {
    if (data->source->width)
        return data->source->width(data, n);
    return data_off_manifold(data) > 0 ? space.d : space_own_d(space);
}

const struct source *data_law(const struct data *data, struct space space) {
    return data_off_manifold(data) > 0 && space_own_d(space) < space.d ? &source_table : data->source;
}

size_t data_dimension(const struct data *data, struct space space) {
    return data_width(data, space, 1) - (data->source->support == SUPPORT_SPHERE);
}

static struct stream stream_of(const struct data *data, enum purpose purpose, struct space space, size_t trial) {
    return (struct stream){data->seed, purpose, space_own_d(space), trial};
}

static struct supply supply_of(const struct data *data, struct stream stream, size_t width, size_t count) {
    return (struct supply){data, stream, width,
                           data->source->order ? data->source->order(data, stream, count) : nullptr};
}

struct supply supply_start(const struct data *data, struct space space, size_t trial, size_t n) {
    return supply_of(data, stream_of(data, PURPOSE_TRAIN, space, trial), data_width(data, space, n), n);
}

void supply_clear(struct supply *supply) { free(supply->order); }

double supply_label(const struct supply *supply, size_t index, double *scratch) {
    if (!supply->order)
        supply_point(supply, index, scratch);
    return supply->data->source->label(supply, index, scratch);
}

void supply_fill(const struct supply *supply, size_t first, struct sample *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        supply_point(supply, first + i, sample->x + i * sample->d);
        sample->y[i] = supply->data->source->label(supply, first + i, sample->x + i * sample->d);
    }
}

struct sample sample_new(size_t count, size_t d) {
    return (struct sample){count, d, allocate_whole(count * d, sizeof(double), "sample points"),
                           allocate_doubles(count, "labels"), count};
}

static struct sample draw(const struct data *data, struct stream stream, size_t width, size_t n, size_t count) {
    struct sample sample = sample_new(count, width);
    sample.n = n;
    if (data->source->draw) {
        data->source->draw(data, stream, &sample);
        return sample;
    }
    struct supply supply = supply_of(data, stream, width, count);
    supply_fill(&supply, 0, &sample);
    supply_clear(&supply);
    return sample;
}

struct sample data_train(const struct data *data, struct space space, size_t trial, size_t count) {
    return draw(data, stream_of(data, PURPOSE_TRAIN, space, trial), data_width(data, space, count), count, count);
}

struct sample data_test(const struct data *data, struct space space, size_t n, size_t count) {
    return draw(data, stream_of(data, PURPOSE_TEST, space, 0), data_width(data, space, n), n, count);
}

const struct sample *data_whole_test(const struct data *data, struct space space, size_t n) {
    struct kept_sample *kept = data->test;
    if (!kept->sample.x || kept->space.d != space.d || kept->space.manifold != space.manifold ||
        (data->source->width && kept->sample.n != n)) {
        sample_clear(&kept->sample);
        *kept = (struct kept_sample){space, data_test(data, space, n, data->summary.test_points)};
    }
    return &kept->sample;
}

/* A formula is tried at points that are a few ulps off, which shows its slope and its own rounding. */
double data_label_rounding(const struct data *data, struct space space, const struct sample *sample) {
    const struct formula *target = source_has_d(data->source) ? data_target(data) : nullptr;
    if (data->classify || data->source->support == SUPPORT_FILES || (target && formula_is_constant(target)))
        return 0;
    const size_t count = smaller(sample->count, ROUNDED_LABELS), d = sample->d;
    double squares = 0, *x = allocate(d, sizeof *x);
    for (size_t i = 0; target && i < count; i++) {
        for (size_t k = 0; k < d; k++)
            x[k] = sample->x[i * d + k] * (1 - DBL_EPSILON * (double)((i + k) % 3));
        const double change = formula_evaluate(target, &(double){(double)space_own_d(space)}, x) - sample->y[i];
        squares += isfinite(change) ? change * change / (double)count : 0;
    }
    free(x);
    return sqrt(squares) + DBL_EPSILON * sqrt(mean_square(sample->y, count));
}

void sample_clear(struct sample *sample) {
    free(sample->x);
    free(sample->y);
    *sample = (struct sample){0};
}
