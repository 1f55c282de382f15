/* A file holds the state's numbers and then their hash, in this machine's byte order. */
#include "store/states.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"

struct states {
    char *folder;
    char **held;
    size_t count, capacity;
};

struct states *states_new(const char *path) {
    struct states *states = allocate(1, sizeof *states);
    states->folder = text_format("%s.state", path);
    return states;
}

void states_free(struct states *states) {
    for (size_t i = 0; i < states->count; i++)
        free(states->held[i]);
    free(states->held);
    free(states->folder);
    free(states);
}

/* Another release does not find it. */
static char *path_of(const struct states *states, const char *model, uint64_t key) {
    key = XXH3_64bits_withSeed(version_of_program, strlen(version_of_program), key);
    return text_format("%s/%016llx.solve", states->folder,
                       (unsigned long long)XXH3_64bits_withSeed(model, strlen(model), key));
}

/* Takes the path. */
static void hold(struct states *states, char *path) {
    for (size_t i = 0; i < states->count; i++)
        if (strcmp(states->held[i], path) == 0) {
            free(path);
            return;
        }
    states->held = reserve(states->held, &states->capacity, states->count + 1, sizeof path);
    states->held[states->count++] = path;
}

void states_save(struct states *states, const char *model, uint64_t key, const double *state, size_t count) {
    char *path = path_of(states, model, key), *temporary = text_format("%s.unfinished", path);
    const uint64_t hash = XXH3_64bits(state, count * sizeof *state);
    FILE *file = mkdir(states->folder, 0777) == 0 || errno == EEXIST ? fopen(temporary, "wbe") : nullptr;
    if (!file || fwrite(state, sizeof *state, count, file) != count || fwrite(&hash, sizeof hash, 1, file) != 1 ||
        fflush(file) != 0 || fsync(fileno(file)) != 0 || fclose(file) != 0 || rename(temporary, path) != 0)
        die("%s: cannot save the state of a solve: %s", states->folder, strerror(errno));
    free(temporary);
    hold(states, path);
}

double *states_load(struct states *states, const char *model, uint64_t key, size_t *count) {
    char *path = path_of(states, model, key), *bytes = nullptr;
    size_t size = 0;
    struct error unused;
    if (!text_read_file(path, SIZE_MAX, &bytes, &size, &unused)) {
        free(path);
        return nullptr;
    }
    hold(states, path);
    const uint64_t hash = size > sizeof hash ? XXH3_64bits(bytes, size -= sizeof hash) : 0;
    if (hash && memcmp(&hash, bytes + size, sizeof hash) == 0) {
        *count = size / sizeof(double);
        return (double *)bytes;
    }
    free(bytes);
    return nullptr;
}

bool states_are_held(const struct states *states) { return states->count > 0; }

void states_drop(struct states *states) {
    for (; states->count > 0; free(states->held[states->count]))
        unlink(states->held[--states->count]);
}

void states_remove_all(const char *path) {
    struct states *states = states_new(path);
    DIR *folder = opendir(states->folder);
    const int descriptor = folder ? dirfd(folder) : -1;
    for (const struct dirent *entry = nullptr; descriptor >= 0 && (entry = readdir(folder));)
        if (fnmatch("????????????????.solve*", entry->d_name, 0) == 0)
            unlinkat(descriptor, entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(states->folder);
    states_free(states);
}
