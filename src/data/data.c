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

enum { ROUNDED_LABELS = 32 };

extern const struct source source_sphere, source_gaussian, source_cube, source_spectrum, source_table;

const struct source *const sources[] = {&source_sphere,   &source_gaussian, &source_cube,
                                        &source_spectrum, &source_table,    NULL};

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
        data->source->share(data, node);
    } else if (!ok) {
        MPI_Bcast(error, sizeof *error, MPI_BYTE, 0, node);
    }
    MPI_Comm_free(&node);
    return ok;
}

void data_clear(struct data *data) {
    if (data->test)
        sample_clear(data->test);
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
        if (setting_is_path(setting) && stat(setting_text(setting), &status) == 0)
            bytes += (double)status.st_size;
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

size_t data_width(const struct data *data, size_t d, size_t n) {
    return data->source->width ? data->source->width(data, n) : d;
}

static struct sample draw(const struct data *data, struct stream stream, size_t n, size_t count) {
    const size_t width = data_width(data, stream.d, n);
    struct sample sample = {
        .count = count,
        .d = width,
        .x = allocate_doubles(count * width, "sample points"),
        .y = allocate_doubles(count, "labels"),
        .n = n,
    };
    prefer_huge_pages(sample.x, count * width * sizeof *sample.x);
    data->source->draw(data, stream, &sample);
    return sample;
}

struct sample data_train(const struct data *data, size_t d, size_t trial, size_t count) {
    return draw(data, (struct stream){data->seed, PURPOSE_TRAIN, d, trial}, count, count);
}

struct sample data_test(const struct data *data, size_t d, size_t n, size_t count) {
    return draw(data, (struct stream){data->seed, PURPOSE_TEST, d, 0}, n, count);
}

const struct sample *data_whole_test(const struct data *data, size_t d, size_t n) {
    if (data->test->d != data_width(data, d, n) || (data->source->width && data->test->n != n)) {
        sample_clear(data->test);
        *data->test = data_test(data, d, n, data->summary.test_points);
    }
    return data->test;
}

/* A formula is tried at points that are a few ulps off, which shows its slope and its own rounding. */
double data_label_rounding(const struct data *data, const struct sample *sample) {
    const struct formula *target = source_has_d(data->source) ? data_target(data) : NULL;
    if (data->source->support == SUPPORT_FILES || (target && formula_is_constant(target)))
        return 0;
    const size_t count = smaller(sample->count, ROUNDED_LABELS), d = sample->d;
    double squares = 0, *x = allocate(d, sizeof *x);
    for (size_t i = 0; target && i < count; i++) {
        for (size_t k = 0; k < d; k++)
            x[k] = sample->x[i * d + k] * (1 - DBL_EPSILON * (double)((i + k) % 3));
        const double change = formula_evaluate(target, &(double){(double)d}, x) - sample->y[i];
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

void data_noise(const struct data *data, size_t d, size_t trial, size_t count, size_t draws, double *out) {
    const struct stream stream = {data->seed, PURPOSE_NOISE, d, trial};
    double *row = allocate_doubles(draws, "label noise");
    for (size_t i = 0; i < count; i++) {
        random_normal(stream, i, draws, row);
        for (size_t j = 0; j < draws; j++)
            out[i + j * count] = row[j];
    }
    free(row);
}
