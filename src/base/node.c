/* System V segments, since MPI's shared windows are limited by the size of /dev/shm, which containers keep tiny. */
#include "base/node.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

static constexpr int PIECE = 16 << 20;

MPI_Comm node_of(MPI_Comm comm) {
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return node;
}

static char *attach(int segment, int flags, size_t bytes) {
    char *view = segment < 0 ? nullptr : shmat(segment, nullptr, flags);
    if (!view || (intptr_t)view == -1)
        die("cannot share %s of data among the ranks of a node: %s", text_bytes((double)bytes).text, strerror(errno));
    return view;
}

/* The array shrinks as the segment fills, so that the data is never held twice. */
static void move(char *to, char *array, size_t bytes) {
    for (; bytes > PIECE; bytes -= PIECE) {
        memcpy(to + bytes - PIECE, array + bytes - PIECE, PIECE);
        char *shrunk = realloc(array, bytes - PIECE);
        array = shrunk ? shrunk : array;
    }
    memcpy(to, array, bytes);
    free(array);
}

const void *node_share(MPI_Comm node, void *array, size_t bytes) {
    int rank = 0, segment = 0;
    char *view = nullptr;
    MPI_Comm_rank(node, &rank);
    if (rank == 0) {
        segment = shmget(IPC_PRIVATE, larger(bytes, 1), 0600);
        view = attach(segment, 0, bytes);
        shmctl(segment, IPC_RMID, nullptr); /* it goes with its last user, even after a kill */
        move(view, array, bytes);
    }
    MPI_Bcast(&segment, 1, MPI_INT, 0, node);
    view = view ? view : attach(segment, SHM_RDONLY, bytes);
    MPI_Barrier(node);
    return view;
}

void node_release(const void *view) { shmdt(view); }
