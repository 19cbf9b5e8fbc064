#include <stdlib.h>

#include "host/team.h"

/* The sanitizer is told which bytes are handed out, so that it still sees one array run into the next. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 1 << 16, WORDS_IN_A_STEP = 4 };

typedef struct smk_arena_block {
    struct smk_arena_block *next;
    size_t bytes;
    _Alignas(ALIGNMENT) char memory[];
} block;

/* Makes the block after the current one hold `bytes`: the first idle one that does, or a new one. */
static bool advance(smk_arena *arena, size_t bytes) {
    block **after = arena->current ? &arena->current->next : &arena->first, **link = after;
    while (*link && (*link)->bytes < bytes)
        link = &(*link)->next;
    block *found = *link;
    if (found) {
        *link = found->next;
    } else {
        /* The next arrays are most often of about this size, and pages that stay untouched cost nothing. */
        const size_t room = 2 * bytes + SMALLEST_BLOCK;
        found = malloc(sizeof *found + room);
        if (!found)
            return false;
        found->bytes = room;
        ASAN_POISON_MEMORY_REGION(found->memory, room);
    }
    found->next = *after;
    *after = arena->current = found;
    arena->used = 0;
    return true;
}

void *smk_arena_take(smk_worker *worker, smk_arena *arena, int64_t count, size_t size) {
    const size_t bytes = (size_t)count * size, padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if ((!arena->current || arena->used + padded > arena->current->bytes) && !advance(arena, padded)) {
        smk_set_failed(worker);
        return NULL;
    }
    void *memory = arena->current->memory + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

typedef struct {
    int32_t *array, value, pieces;
    int64_t count;
} filling;

static void fill_piece(smk_worker *worker, void *data, int32_t piece) {
    (void)worker;
    const filling job = *(const filling *)data;
    for (int64_t i = job.count * piece / job.pieces, end = job.count * (piece + 1) / job.pieces; i < end; i++)
        job.array[i] = job.value;
}

/* What threads share here is the first touch of each page. */
int32_t *smk_scratch_filled(smk_worker *worker, int64_t count, int32_t value) {
    filling job = {SMK_SCRATCH(worker, int32_t, count), value, smk_pieces(count / WORDS_IN_A_STEP), count};
    if (job.array)
        smk_for(worker, job.pieces, fill_piece, &job);
    return smk_failed(worker) ? NULL : job.array;
}

void smk_arena_release(smk_arena *arena, smk_arena mark) {
    size_t from = mark.used;
    for (block *b = mark.current ? mark.current : arena->first; b && arena->current; b = b->next, from = 0) {
        ASAN_POISON_MEMORY_REGION(b->memory + from, (b == arena->current ? arena->used : b->bytes) - from);
        if (b == arena->current)
            break;
    }
    arena->current = mark.current;
    arena->used = mark.used;
}

void smk_arena_free(smk_arena *arena) {
    for (block *b = arena->first, *next; b; b = next) {
        next = b->next;
        free(b);
    }
    *arena = (smk_arena){0};
}

int32_t *smk_marks(smk_worker *worker, int64_t count) {
    if (!worker->marks || worker->mark_count < count) {
        free(worker->marks);
        worker->marks = calloc((size_t)count + 1, sizeof *worker->marks);
        worker->mark_count = count;
        if (!worker->marks)
            smk_set_failed(worker);
    }
    return worker->marks;
}
