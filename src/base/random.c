#include "base/random.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static constexpr int BLOCK = 4;

struct bits {
    uint64_t v[BLOCK];
};

/* Philox4x64-10 (Salmon et al., 2011), as in NumPy. Conda has no C library for it. */
static struct bits block_bits(struct stream stream, size_t row, size_t block) {
    __extension__ typedef unsigned __int128 product;
    struct bits bits = {{block, row, stream.trial, stream.d}};
#pragma GCC unroll 10
    for (uint64_t round = 0; round < 10; round++) {
        const product first = (product)bits.v[0] * 0xD2E7470EE14C6C93U,
                      second = (product)bits.v[2] * 0xCA5A826395121157U;
        const uint64_t key[] = {stream.seed + round * 0x9E3779B97F4A7C15U,
                                stream.purpose + round * 0xBB67AE8584CAA73BU};
        bits = (struct bits){{(uint64_t)(second >> 64) ^ bits.v[1] ^ key[0], (uint64_t)second,
                              (uint64_t)(first >> 64) ^ bits.v[3] ^ key[1], (uint64_t)first}};
    }
    return bits;
}

static void uniform_block(struct stream stream, size_t row, size_t block, double out[BLOCK]) {
    const struct bits bits = block_bits(stream, row, block);
    for (size_t i = 0; i < BLOCK; i++)
        out[i] = ((double)(int64_t)(bits.v[i] >> 12) + 0.5) * 0x1p-52;
}

void random_uniform(struct stream stream, size_t row, size_t count, double *out) {
    for (size_t at = 0; at < count; at += BLOCK) {
        double block[BLOCK];
        uniform_block(stream, row, at / BLOCK, block);
        memcpy(out + at, block, smaller(BLOCK, count - at) * sizeof *out);
    }
}

/* Box and Muller's transform. */
void random_normal(struct stream stream, size_t row, size_t count, double *out) {
    double block[BLOCK];
    for (size_t at = 0; at < count; at += 2) {
        if (at % BLOCK == 0)
            uniform_block(stream, row, at / BLOCK, block);
        const double radius = sqrt(-2 * log(block[at % BLOCK])), angle = 2 * M_PI * block[at % BLOCK + 1];
        double sine = 0, cosine = 0;
        sincos(angle, &sine, &cosine);
        out[at] = radius * cosine;
        if (at + 1 < count)
            out[at + 1] = radius * sine;
    }
}

/* A row's bits, read in order. */
struct words {
    struct stream stream;
    size_t row, used;
    struct bits bits;
};

static inline uint32_t next_word(struct words *words) {
    const size_t at = words->used++ % (2 * (size_t)BLOCK);
    if (at == 0)
        words->bits = block_bits(words->stream, words->row, words->used / (2 * (size_t)BLOCK));
    return (uint32_t)(words->bits.v[at / 2] >> 32 * (at % 2));
}

static double next_uniform(struct words *words) { return (next_word(words) + 0.5) * 0x1p-32; }

/* Marsaglia and Tsang's ziggurat (2000): layers of equal area under exp(-x^2 / 2), of which the lowest holds the tail.
 */
static constexpr int LAYERS = 256;
static constexpr double TAIL_START = 3.6541528853610088;
static constexpr double LAYER_AREA = 4.92867323399e-3;

static const double *layer_edges(void) {
    static double edges[LAYERS + 1];
    if (edges[0] > 0)
        return edges;
    edges[1] = TAIL_START;
    for (size_t i = 2; i < LAYERS; i++)
        edges[i] = sqrt(-2 * log(LAYER_AREA / edges[i - 1] + exp(-edges[i - 1] * edges[i - 1] / 2)));
    edges[0] = LAYER_AREA / exp(-TAIL_START * TAIL_START / 2);
    return edges;
}

/* For a point outside its layer's core. NaN if it is rejected. */
static double at_the_edge(struct words *words, const double *edges, size_t layer, double x) {
    if (layer > 0) {
        const double low = exp(-edges[layer] * edges[layer] / 2), high = exp(-edges[layer + 1] * edges[layer + 1] / 2);
        return low + next_uniform(words) * (high - low) < exp(-x * x / 2) ? x : NAN;
    }
    for (;;) {
        const double beyond = -log(next_uniform(words)) / TAIL_START;
        if (-2 * log(next_uniform(words)) > beyond * beyond)
            return copysign(TAIL_START + beyond, x);
    }
}

void random_normal_quickly(struct stream stream, size_t row, size_t count, double *out) {
    const double *edges = layer_edges();
    struct words words = {stream, .row = row};
    for (size_t done = 0; done < count;) {
        const uint32_t word = next_word(&words), layer = word % LAYERS, place = word / LAYERS;
        const double x = (place - (0x1p23 - 0.5)) * 0x1p-23 * edges[layer];
        out[done] = fabs(x) < edges[layer + 1] ? x : at_the_edge(&words, edges, layer, x);
        done += isnan(out[done]) ? 0 : 1;
    }
}

/* Marsaglia and Tsang's rejection method (2000) for shape + 1, scaled down to the shape. */
double random_chi_square(struct stream stream, size_t row, double freedom) {
    const double shape = freedom / 2, centre = shape + 2.0 / 3;
    for (size_t attempt = 0;; attempt++) {
        double block[BLOCK];
        uniform_block(stream, row, attempt, block);
        const double normal = sqrt(-2 * log(block[0])) * cos(2 * M_PI * block[1]), x = normal / sqrt(9 * centre);
        const double log_chance = x < -1           ? -INFINITY
                                  : fabs(x) < 1e-4 ? -0.75 * centre * pow(x, 4)
                                                   : centre * (3 * log1p(x) - x * (3 - x * (1.5 - x)));
        if (log(block[2]) < log_chance)
            return 2 * centre * pow(1 + x, 3) * pow(block[3], 1 / shape);
    }
}

void random_choose(struct stream stream, size_t *items, size_t size, size_t count) {
    for (size_t i = 0; i < count && i < size; i++) {
        const size_t j = i + block_bits(stream, i, 0).v[0] % (size - i), chosen = items[j];
        items[j] = items[i];
        items[i] = chosen;
    }
}
