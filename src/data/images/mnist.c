/* IDX files, gzipped or not: two zero bytes, a type, a rank, that many big-endian sizes, and the values. */
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/images/images.h"

static constexpr int UNSIGNED_BYTE = 8;
static constexpr int RANK_MAX = 4;
static constexpr int PIXELS_MAX = 1000000;
static constexpr int PIECE = 1 << 22;

struct idx {
    const char *path;
    size_t rank, count, pixels;
    uint8_t *values;
};

static bool read_header(gzFile file, struct idx *idx, struct error *error) {
    uint8_t magic[4] = {0};
    uint32_t sizes[RANK_MAX] = {0};
    if (gzfread(magic, sizeof magic, 1, file) != 1 || magic[0] || magic[1] || magic[2] != UNSIGNED_BYTE ||
        magic[3] < 1 || magic[3] > RANK_MAX)
        return fail(error, in_file(idx->path), "not an IDX file of bytes");
    idx->rank = magic[3];
    if (gzfread(sizes, sizeof *sizes, idx->rank, file) != idx->rank)
        return fail(error, in_file(idx->path), "cut short within its header");
    idx->count = be32toh(sizes[0]);
    idx->pixels = 1;
    for (size_t k = 1; k < idx->rank; k++)
        idx->pixels = smaller(idx->pixels * be32toh(sizes[k]), PIXELS_MAX + 1);
    return (idx->pixels > 0 && idx->pixels <= PIXELS_MAX && idx->count * idx->pixels <= IMAGE_BYTES_MAX) ||
           fail(error, in_file(idx->path), "its header claims images of no pixels or of over %d, or over %s in all",
                PIXELS_MAX, text_bytes((double)IMAGE_BYTES_MAX).text);
}

/* The memory follows what is read, not what the header claims. */
static bool read_values(gzFile file, struct idx *idx, struct error *error) {
    const size_t claimed = idx->count * idx->pixels;
    size_t size = 0, capacity = 0;
    for (size_t got = PIECE; got == PIECE && size <= claimed; size += got) {
        idx->values = reserve(idx->values, &capacity, size + PIECE, 1);
        got = gzfread(idx->values + size, 1, PIECE, file);
    }
    const char *things = idx->rank == 1 ? "labels" : "images";
    if (size < claimed)
        return fail(error, in_file(idx->path), "cut short: its header claims %zu %s, but it holds %zu", idx->count,
                    things, size / idx->pixels);
    return size == claimed ||
           fail(error, in_file(idx->path), "holds more than the %zu %s that its header claims", idx->count, things);
}

static bool read_idx(struct idx *idx, struct error *error) {
    gzFile file = gzopen(idx->path, "rb");
    if (!file)
        return fail(error, in_file(idx->path), "cannot read: %s", strerror(errno));
    gzbuffer(file, 1 << 17);
    const bool ok = read_header(file, idx, error) && read_values(file, idx, error);
    int status = Z_OK;
    gzerror(file, &status);
    gzclose(file);
    return status == Z_OK ? ok
                          : fail(error, in_file(idx->path), "%s",
                                 status == Z_ERRNO       ? "cannot be read as a file"
                                 : status == Z_BUF_ERROR ? "this gzip file is cut short"
                                                         : "this gzip file is damaged");
}

/* train-images-idx3-ubyte has train-labels-idx1-ubyte, and either may end in .gz. nullptr if the name is not like that.
 */
static char *labels_beside(const char *path) {
    const char *slash = strrchr(path, '/'), *word = strstr(slash ? slash : path, "images");
    if (!word || !word[6] || strncmp(word + 7, "idx3", 4) != 0)
        return nullptr;
    const char *rest = word + 11, *suffix = strstr(rest, ".gz");
    char *plain = text_format("%.*slabels%cidx1%.*s", (int)(word - path), path, word[6],
                              (int)(suffix ? (size_t)(suffix - rest) : strlen(rest)), rest);
    char *packed = text_format("%s.gz", plain);
    const bool is_packed = access(plain, F_OK) != 0 && (suffix || access(packed, F_OK) == 0);
    free(is_packed ? plain : packed);
    return is_packed ? packed : plain;
}

static bool join(const struct idx *images, const struct idx *labels, struct rows *rows, struct error *error) {
    if (labels->rank != 1)
        return fail(error, in_file(labels->path), "holds images, where the labels of %s should be", images->path);
    if (labels->count != images->count)
        return fail(error, in_file(labels->path), "has %zu labels, but %s has %zu images", labels->count, images->path,
                    images->count);
    uint8_t *row = images_add(rows, images->count, images->pixels, images->path, error);
    for (size_t i = 0; row && i < images->count; i++) {
        memcpy(row + i * rows->width, images->values + i * images->pixels, images->pixels);
        row[i * rows->width + images->pixels] = labels->values[i];
    }
    return row != nullptr;
}

/* A list has each file of images followed by its labels. */
static size_t read_pair(const struct value *paths, size_t count, struct rows *rows, struct error *error) {
    char *beside = count > 1 ? nullptr : labels_beside(paths[0].text);
    struct idx images = {.path = paths[0].text}, labels = {.path = count > 1 ? paths[1].text : beside};
    bool ok = read_idx(&images, error);
    if (ok && images.rank == 1)
        ok = fail(error, in_file(images.path), "holds labels, not images; name the images, or list [IMAGES, LABELS]");
    if (ok && !labels.path)
        ok = fail(error, in_file(images.path), "its name does not lead to its labels; list [IMAGES, LABELS]");
    ok = ok && read_idx(&labels, error) && join(&images, &labels, rows, error);
    free(images.values);
    free(labels.values);
    free(beside);
    return ok ? smaller(count, 2) : 0;
}

IMAGE_SOURCE(mnist, "IDX files, gzipped or not, as of MNIST and Fashion-MNIST",
             .patterns = {"train-images[-.]idx3-ubyte?(.gz)", "t10k-images[-.]idx3-ubyte?(.gz)"}, .subfolder = "raw",
             .training_files = 1, .read = read_pair);
