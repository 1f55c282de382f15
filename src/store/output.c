#include "store/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

bool output_failed(const struct output *output, struct error *error) {
    return fail(error, in_file(output->path), "cannot write: %s", strerror(errno));
}

static bool is_named(const struct stat *file, const char *path) {
    struct stat named;
    return stat(path, &named) == 0 && file->st_ino == named.st_ino && file->st_dev == named.st_dev;
}

static bool is_at(int descriptor, const char *path) {
    struct stat held;
    return fstat(descriptor, &held) == 0 && is_named(&held, path);
}

bool output_is(const struct output *output, const char *path) {
    struct stat own;
    return stat(output->path, &own) == 0 && is_named(&own, path);
}

/* The lock is on a file of its own, because one on the results would shut out readers that lock. */
static bool take_lock(struct output *output, struct error *error) {
    for (;;) {
        const int lock = open(output->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock < 0)
            return output_failed(output, error);
        /* Any other failure means that the file system has no locks, as on some clusters. */
        if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            close(lock);
            return fail(error, in_file(output->path), "another run is writing this file");
        }
        if (is_at(lock, output->lock_path)) {
            output->lock = lock;
            return true;
        }
        close(lock); /* its last holder removed it just now */
    }
}

static bool check_target(const struct output *output, struct error *error) {
    struct stat status;
    if (stat(output->path, &status) != 0)
        return errno == ENOENT || output_failed(output, error);
    if (!S_ISREG(status.st_mode))
        return fail(error, in_file(output->path), "cannot write: not a regular file");
    return access(output->path, W_OK) == 0 || output_failed(output, error);
}

struct output *output_claim(const char *path, struct error *error) {
    struct output *output = allocate(1, sizeof *output);
    struct stat link;
    output->path = lstat(path, &link) == 0 && S_ISLNK(link.st_mode) ? realpath(path, nullptr) : nullptr;
    if (!output->path)
        output->path = text_copy(path);
    output->temporary = text_format("%s.unfinished", output->path);
    output->lock_path = text_format("%s.lock", output->path);
    output->lock = -1;
    if (check_target(output, error) && take_lock(output, error))
        return output;
    output_release(output);
    return nullptr;
}

void output_release(struct output *output) {
    if (!output)
        return;
    if (output->lock >= 0) {
        unlink(output->temporary);
        unlink(output->lock_path);
        close(output->lock);
    }
    free(output->lock_path);
    free(output->temporary);
    free(output->path);
    free(output);
}

bool output_exists(const struct output *output) {
    struct stat status;
    return stat(output->path, &status) == 0 && status.st_size > 0;
}

bool output_has_room(const struct output *output, double bytes, struct error *error) {
    unlink(output->temporary); /* left by a kill */
    struct statvfs disk;
    if (fstatvfs(output->lock, &disk) != 0 || disk.f_blocks == 0)
        return true;
    const double room = (double)disk.f_bavail * (double)disk.f_frsize;
    return bytes <= room ||
           fail(error, in_file(output->path), "no space on the disk: the file needs %s, and %s is free",
                text_bytes(bytes).text, text_bytes(room).text);
}

static bool sync_path(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool ok = fsync(descriptor) == 0;
    return close(descriptor) == 0 && ok;
}

bool output_publish(const struct output *output, struct error *error) {
    struct stat old;
    if (stat(output->path, &old) == 0)
        chmod(output->temporary, old.st_mode);
    if (!sync_path(output->temporary) || rename(output->temporary, output->path) != 0)
        return output_failed(output, error);
    char *copy = text_copy(output->path);
    sync_path(dirname(copy)); /* not every file system syncs folders */
    free(copy);
    return true;
}
