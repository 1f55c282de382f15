/* A query keeps the points that may be among its nearest, by their gaps in single precision. Only where those leave it
 * in doubt which are the first k, are the points drawn again and measured exactly. */
#include "solve/local/nearest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/gaps.h"
#include "solve/local/sieve.h"

static constexpr int TIE_BITS = 12;
static constexpr int FIRST_BATCH = 128;

#define ABSENT SIZE_MAX

struct entry {
    size_t index;
    float gap;
};

struct list {
    size_t count;
    float limit;
};

struct doubtful {
    uint64_t key;
    struct entry entry;
};

struct nearest {
    const struct supply *supply;
    const struct group *group;
    struct sieve *sieve;
    size_t queries, k, room;
    size_t n, own_points; /* that are taken: by all ranks, and by this one */
    size_t batch_first;
    struct list *lists;
    struct entry *entries;  /* `room` for each query */
    struct entry *gathered; /* from each rank, k for each of this rank's queries */
    /* Scratch space: */
    struct entry *joined;
    struct doubtful *doubtful;
    float *gaps;
    double *point;
};

static size_t room_for(size_t k) { return k + larger(3 * k / 4, smaller(4 * k + 4, 20)); }

struct nearest *nearest_new(const struct supply *supply, const struct sample *queries, size_t k,
                            const struct group *group) {
    struct nearest *nearest = allocate(1, sizeof *nearest);
    const size_t room = room_for(k), ranks = (size_t)group->size, most = larger(room, k * ranks);
    const size_t own = group_part(group, group->rank, queries->count).count;
    *nearest = (struct nearest){
        supply,
        group,
        sieve_new(queries),
        queries->count,
        k,
        room,
        .lists = allocate(queries->count, sizeof(struct list)),
        .entries = allocate_whole(queries->count * room, sizeof(struct entry), "neighbours"),
        .gathered = ranks > 1 ? allocate_aligned(own * ranks * k, sizeof(struct entry), "neighbours") : nullptr,
        .joined = allocate(most, sizeof(struct entry)),
        .doubtful = allocate(most, sizeof(struct doubtful)),
        .gaps = allocate(most, sizeof(float)),
        .point = allocate(queries->d, sizeof(double)),
    };
    for (size_t query = 0; query < queries->count; query++)
        nearest->lists[query].limit = INFINITY;
    return nearest;
}

void nearest_free(struct nearest *nearest) {
    sieve_free(nearest->sieve);
    free(nearest->lists);
    free(nearest->entries);
    free(nearest->gathered);
    free(nearest->joined);
    free(nearest->doubtful);
    free(nearest->gaps);
    free(nearest->point);
    free(nearest);
}

/* Gaps are not negative, so their bits are in the same order. */
static uint64_t exact_key(const struct nearest *nearest, size_t query, size_t index) {
    supply_point(nearest->supply, index, nearest->point);
    const double gap = sieve_exact_gap(nearest->sieve, query, nearest->point);
    uint64_t bits = 0;
    memcpy(&bits, &gap, sizeof bits);
    return (bits + (UINT64_C(1) << (TIE_BITS - 1))) >> TIE_BITS;
}

static int compare_doubtful(const void *a, const void *b) {
    const struct doubtful *first = a, *second = b;
    return first->key != second->key ? COMPARE(first->key, second->key)
                                     : COMPARE(first->entry.index, second->entry.index);
}

static void copy_gaps(const struct nearest *nearest, const struct entry *entries, size_t count) {
    for (size_t i = 0; i < count; i++)
        nearest->gaps[i] = entries[i].gap;
}

/* Keeps exactly the k nearest of a list. */
static void choose(const struct nearest *nearest, size_t query, struct entry *entries, struct list *list, size_t k) {
    if (list->count <= k)
        return;
    copy_gaps(nearest, entries, list->count);
    const float gap = gaps_limit(nearest->gaps, list->count, k, 0), doubt = sieve_doubt(nearest->sieve, query, gap);
    struct doubtful *doubtful = nearest->doubtful;
    size_t sure = 0, open = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct entry entry = entries[i];
        entries[sure] = doubtful[open].entry = entry;
        sure += entry.gap < gap - doubt;
        open += (size_t)((entry.gap >= gap - doubt) & (entry.gap <= gap + doubt));
    }
    if (sure + open > k) {
        for (size_t i = 0; i < open; i++)
            doubtful[i].key = exact_key(nearest, query, doubtful[i].entry.index);
        qsort(doubtful, open, sizeof *doubtful, compare_doubtful);
        open = k - sure;
    }
    for (size_t i = 0; i < open; i++)
        entries[sure + i] = doubtful[i].entry;
    *list = (struct list){sure + open, fminf(list->limit, gap + doubt)};
}

/* Drops what is surely farther than k others, and if that leaves little room, all but the k nearest. */
static void thin(const struct nearest *nearest, size_t query, struct entry *entries, struct list *list) {
    const size_t k = nearest->k, spare = nearest->room - k;
    copy_gaps(nearest, entries, list->count);
    const float gap = gaps_limit(nearest->gaps, list->count, k, spare / 5),
                limit = fminf(list->limit, gap + sieve_doubt(nearest->sieve, query, gap));
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        entries[kept] = entries[i];
        kept += nearest->gaps[i] <= limit;
    }
    *list = (struct list){kept, limit};
    if (kept > k + 2 * spare / 3)
        choose(nearest, query, entries, list, k);
}

static float take(void *context, size_t query, const struct candidate *found, size_t count) {
    const struct nearest *nearest = context;
    struct entry *entries = nearest->entries + query * nearest->room;
    struct list list = nearest->lists[query];
    for (size_t i = 0; i < count; i++) {
        entries[list.count] = (struct entry){nearest->batch_first + found[i].index, found[i].gap};
        list.count += found[i].gap <= list.limit;
        if (list.count == nearest->room)
            thin(nearest, query, entries, &list);
    }
    nearest->lists[query] = list;
    return list.limit;
}

/* Each list goes to the rank that answers for its query. Open MPI 4.1 garbles long messages of a type with gaps, so
 * they are packed here. */
static void exchange(struct nearest *nearest) {
    const struct group *group = nearest->group;
    const size_t ranks = (size_t)group->size, k = nearest->k;
    struct entry *sent = allocate_whole(nearest->queries * k, sizeof *sent, "neighbours");
    for (size_t query = 0; query < nearest->queries; query++) {
        struct entry *entries = nearest->entries + query * nearest->room;
        choose(nearest, query, entries, &nearest->lists[query], k);
        for (size_t i = 0; i < k; i++)
            sent[query * k + i] = i < nearest->lists[query].count ? entries[i] : (struct entry){ABSENT, 0};
    }
    int *parts = group_layout(group, nearest->queries),
        *even = group_layout(group, ranks * group_part(group, group->rank, nearest->queries).count);
    MPI_Datatype list;
    MPI_Type_contiguous((int)(k * sizeof *sent), MPI_BYTE, &list);
    MPI_Type_commit(&list);
    MPI_Alltoallv(sent, parts, parts + ranks, list, nearest->gathered, even, even + ranks, list, group->comm);
    MPI_Type_free(&list);
    free(sent);
    free(even);
    free(parts);
}

/* The boxes of the sieve follow the limits from one batch to the next, so the batches start small. */
void nearest_extend(struct nearest *nearest, size_t n) {
    if (n == nearest->n)
        return;
    const struct interval part = group_part(nearest->group, nearest->group->rank, n - nearest->n);
    const size_t most = sieve_batch(nearest->queries, nearest->supply->width);
    for (size_t done = 0, count = 0; done < part.count; done += count, nearest->own_points += count) {
        count = smaller(smaller(most, part.count - done), larger(FIRST_BATCH, nearest->own_points));
        nearest->batch_first = nearest->n + part.first + done;
        sieve_pass(nearest->sieve, nearest->supply, (struct interval){nearest->batch_first, count}, take, nearest);
    }
    nearest->n = n;
    if (nearest->gathered)
        exchange(nearest);
}

void nearest_list(struct nearest *nearest, size_t query, size_t k, size_t *indices) {
    const struct group *group = nearest->group;
    const struct interval own = group_part(group, group->rank, nearest->queries);
    struct list list = {0};
    for (size_t rank = 0; rank < (size_t)group->size; rank++) {
        const struct entry *entries = nearest->gathered
                                          ? nearest->gathered + (rank * own.count + query - own.first) * nearest->k
                                          : nearest->entries + query * nearest->room;
        const size_t count = nearest->gathered ? nearest->k : nearest->lists[query].count;
        for (size_t i = 0; i < count && entries[i].index != ABSENT; i++)
            nearest->joined[list.count++] = entries[i];
    }
    choose(nearest, query, nearest->joined, &list, k);
    for (size_t i = 0; i < k; i++)
        indices[i] = nearest->joined[i].index;
}

double nearest_bytes(size_t queries, size_t d, size_t k) {
    return sieve_bytes(queries, d) + sizeof(struct entry) * (double)queries * (double)(room_for(k) + 2 * k + 1);
}

double nearest_seconds(size_t queries, size_t d, double dimension, size_t k, double n) {
    const double kept = (double)room_for(k);
    return n * sieve_seconds(queries, d, dimension, fmin(1, 2 * kept / n)) +
           (double)queries * (kept * (1 + log(1 + n / kept)) * 2e-8 + (double)d * 5e-9);
}
