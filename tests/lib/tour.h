/* A tour of every public operation, on small operands, for the tests that care how the calls end and not what they
 * compute. Results go into a digest, which must repeat. Nothing here is global or asserts, so threads can use it. */
#ifndef TESTS_LIB_TOUR_H
#define TESTS_LIB_TOUR_H

#include "sparsemark/sparsemark.h"

typedef struct tour tour;

struct tour {
    /* The caller sets these. A is `rows` square and positive definite, and its factors have no fill. */
    smk_context *context;
    smk_dtype dtype;
    int32_t rows;
    bool hub; /* the last row and column are full */
    int64_t spin_limit;
    /* Sees every status, and says whether to make the call once more. May be NULL. */
    bool (*judge)(tour *self, const char *call);

    smk_tier tier;
    smk_status status;       /* of the latest call */
    const char *failed_call; /* the first that failed for good */
    char message[SMK_MESSAGE_SIZE];
    uint64_t digest;

    smk_host_matrix host;
    smk_ordering ordering;  /* for LU */
    smk_matrix *csr, *coo;  /* both are A, and the second is unsorted */
    smk_array *b, *x;       /* vectors */
    smk_array *permutation; /* SMK_I32 */
    void *blocks[12];
    int block_count;
};

typedef struct tour_stop {
    const char *name;
    void (*visit)(tour *self);
    smk_tier tier;
} tour_stop;

/* The last has no name. */
extern const tour_stop tour_stops[];

void tour_open(tour *self);
void tour_close(tour *self);

/* Returns the digest of the stop's results. */
uint64_t tour_visit(tour *self, const tour_stop *stop);
uint64_t tour_visit_all(tour *self);

/* For the stops, which call their tour `self`. Makes a public call, and says whether it succeeded. */
#define CALL(call) ((void)(tour_repeats(self, call, #call) && tour_repeats(self, call, #call)), tour_succeeded(self))
bool tour_repeats(tour *self, smk_status status, const char *call);

static inline bool tour_succeeded(const tour *self) {
    return self->status == SMK_OK;
}

void tour_observe(tour *self, const smk_array *array);
void tour_observe_matrix(tour *self, const smk_matrix *matrix);

#endif
