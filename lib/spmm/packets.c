/* SpMM in packets of 16 bytes: the choice of kernel, the shape of the panels, and the launch. */
#include "spmm/spmm.h"

#define PACKET_BYTES 16

/* Where rows are split, a row of X that is longer than a cache line gives each member of a team two packets, which
 * halves the reads of A. */
#define PACKETS_IN_A_LINE 8

/* A wider team reads A's entries for more of X at once, and leaves a workgroup fewer teams to share rows of X. */
#define FEWEST_TEAMS 8

/* From this average length of A's rows on, the caches set the pace, and no longer memory. */
#define LONG_ROWS 12

/* For a device that does not say, that of a large GPU. */
#define USUAL_CACHE_BYTES (48 << 20)

int64_t smk_columns_in_unit(int64_t columns, const smk_array *x, const smk_array *y) {
    const int64_t packed = PACKET_BYTES / (int64_t)smk_dtype_size(x->dtype);
    return columns % packed == 0 && (smk_at(x) | smk_at(y)) % PACKET_BYTES == 0 ? packed : 1;
}

/* Half of the cache is left for A and Y. */
smk_packet_survey smk_survey_for_packets(const smk_matrix *a, int64_t columns, int64_t short_row) {
    smk_context *context = a->context;
    const int64_t cache = context->device->info.l2_bytes ? context->device->info.l2_bytes : USUAL_CACHE_BYTES;
    const int64_t groups = smk_groups(a->majors, SMK_TILE);
    smk_array *found = smk_new_filled(context, SMK_SURVEY_WORDS, 0, 0);
    const smk_params_spmm_survey params = {
        .row_ptr = smk_at(a->major),
        .columns = smk_at(a->minor),
        .found = smk_at(found),
        .rows = (uint32_t)a->majors,
        .far = (uint32_t)(cache / 2 / columns / (int64_t)smk_dtype_size(a->values->dtype))};
    uint32_t words[SMK_SURVEY_WORDS];
    SMK_LAUNCH(context, spmm_survey, SMK_U32, 0, groups, &params);
    smk_read_words(context, found, 0, SMK_SURVEY_WORDS, words);
    smk_array_destroy(found);
    return (smk_packet_survey){.are_short = words[SMK_SURVEY_LONGEST] <= short_row,
                               .reach_far = words[SMK_SURVEY_FAR] > groups / 2};
}

static uint32_t units_in(const smk_matrix *a, uint32_t columns) {
    return columns / (uint32_t)(PACKET_BYTES / smk_dtype_size(a->values->dtype));
}

static uint32_t widest_in(uint32_t mode) {
    return SMK_SPMM_THREADS_IN(mode) / FEWEST_TEAMS;
}

static void shape_panels(smk_params_spmm_tiles *params, uint32_t each, uint32_t widest) {
    params->log_width = 0;
    while (1U << params->log_width < widest && each << params->log_width < params->units)
        params->log_width++;
    params->panels = (uint32_t)smk_groups(params->units, each << params->log_width);
}

/* Taking one narrow panel after another keeps X in the cache, for the price of reading A again. */
void smk_split_rows(const smk_matrix *a, smk_packet_survey rows, smk_params_spmm_tiles params) {
    params.units = units_in(a, params.dense_columns);
    params.panel_by_panel = rows.reach_far;
    const uint32_t each = params.units > PACKETS_IN_A_LINE ? 2 : 1;
    shape_panels(&params, each, rows.reach_far ? PACKETS_IN_A_LINE : widest_in(SMK_SPMM_WIDE));
    const uint32_t mode =
        (each == 2 ? SMK_SPMM_TWO_PACKETS : 0) | (1U << params.log_width > widest_in(0) ? SMK_SPMM_WIDE : 0);
    params.tiles = (uint32_t)smk_groups(a->majors, SMK_SPMM_THREADS_IN(mode) >> params.log_width);
    const int64_t groups = (int64_t)params.tiles * params.panels;
    const int64_t trips = smk_min(params.short_row, a->minors);
    SMK_LAUNCH_LONG(a->context, spmm_row_split, a->values->dtype, mode, groups, &params,
                    smk_trips_of(a->context, groups * SMK_SPMM_THREADS_IN(mode), trips));
}

/* A wide workgroup ends sooner, which keeps the rows in progress close together. With long rows that matters less, and
 * CUDA does better with more tiles at once. */
void smk_split_entries(const smk_matrix *a, int64_t tile_trips, smk_params_spmm_tiles params) {
    const bool has_long_rows = a->values->length >= LONG_ROWS * a->majors;
    const bool is_cuda = a->context->device->info.backend == SMK_BACKEND_CUDA;
    params.units = units_in(a, params.dense_columns);
    params.panel_by_panel = has_long_rows;
    const uint32_t mode = params.units > PACKETS_IN_A_LINE && !(has_long_rows && is_cuda) ? SMK_SPMM_WIDE : 0;
    shape_panels(&params, 1, widest_in(has_long_rows ? mode : 0));
    const int64_t groups = (int64_t)params.tiles * params.panels;
    SMK_LAUNCH_LONG(a->context, spmm_entry_split, a->values->dtype, mode, groups, &params,
                    smk_trips_of(a->context, groups * SMK_THREADS, tile_trips));
}
