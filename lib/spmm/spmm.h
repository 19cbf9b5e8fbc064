/* What the products with dense matrices share. */
#ifndef SMK_SPMM_SPMM_H
#define SMK_SPMM_SPMM_H

#include "core/core.h"
#include "sparsemark/spmm.h"

/* Gives `columns` its default, and requires that dense operands of this shape can go with either axis of A. */
bool smk_check_dense_shape(smk_context *context, const smk_matrix *a, int64_t *columns, smk_layout layout);

/* By rows, the columns that one access can move: 16 bytes of them where the rows of X and Y start at multiples of that,
 * or 1. */
int64_t smk_columns_in_unit(int64_t columns, const smk_array *x, const smk_array *y);

/* What a plan learns of a CSR matrix's rows. */
typedef struct smk_packet_survey {
    bool are_short; /* none is longer than `short_row` */
    bool reach_far; /* most span more of X than the cache holds */
} smk_packet_survey;

/* For an X of this many columns. Waits. */
smk_packet_survey smk_survey_for_packets(const smk_matrix *a, int64_t columns, int64_t short_row);

/* Launch a product by rows whose unit is more than one column, and set the parameters' shape themselves. The first is
 * for short rows, on which the two give the same bits. */
void smk_split_rows(const smk_matrix *a, smk_packet_survey rows, smk_params_spmm_tiles params);
void smk_split_entries(const smk_matrix *a, int64_t tile_trips, smk_params_spmm_tiles params);

#endif
