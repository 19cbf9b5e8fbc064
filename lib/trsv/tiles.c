/* Cuts the levels into bands, and each band, in the order of its rows, into tiles that fill a workgroup. */
#include "trsv/tiles.h"

#include "primitives/primitives.h"

/* More levels in a band keep a chain of rows longer in one tile, but give each task more levels to take in turn. */
#define BAND_LEVELS 32

/* Narrow levels make longer bands, so that their tiles are still well filled. */
#define LEAST_BAND_TILES 2

/* Tiles suit levels that fill up to this many quarters of a workgroup, on average. Wider ones are bound by memory. */
#define WIDEST_LEVELS 6

/* Sorting keys hold a tile, a level within its band, and a class. This many lanes keep them within 31 bits. */
#define MOST_LANES (1 << 24)

static void launch(smk_context *context, uint32_t mode, int64_t threads, const smk_params_tiling *params) {
    SMK_LAUNCH(context, tiling, SMK_U32, mode, smk_groups(threads, SMK_THREADS), params);
}

/* Three quarters of the widest workgroup must be whole waves. In f32 a Vulkan GPU branches at each product and sum to
 * keep subnormals, and a tile does them all in every pass. */
static bool can_tile(const smk_device *device, const smk_sweep *sweep) {
    const bool is_wide = smk_dtype_size(sweep->dtype) > sizeof(uint32_t);
    const bool suits_type =
        is_wide ? device->has_shared_atomic64 : device->info.backend == SMK_BACKEND_CUDA || device->info.software;
    return sweep->tier == SMK_TIER_POLLING && suits_type && smk_serial_waves(device) % 4 == 0;
}

/* The lanes that the rows take unfolded, or 0 if tiles do not suit them. */
static int64_t survey(smk_context *context, const smk_triangle *triangle, const smk_sweep *sweep,
                      smk_params_tiling params) {
    const smk_device *device = context->device;
    const int64_t most_lanes = smk_min(sweep->levels * device->widest_group * WIDEST_LEVELS / 4, MOST_LANES);
    if (!can_tile(device, sweep) || triangle->rows == 0 || triangle->rows > most_lanes)
        return 0;
    smk_array *found = smk_new_filled(context, SMK_SURVEY_WORDS, 0, 0);
    params.lanes = smk_at(found);
    launch(context, SMK_TILING_SURVEY, smk_groups(triangle->rows, SMK_SURVEY_ITEMS), &params);
    uint32_t words[SMK_SURVEY_WORDS];
    smk_read_words(context, found, 0, SMK_SURVEY_WORDS, words);
    smk_array_destroy(found);
    const bool suits =
        words[SMK_SURVEY_LONGEST] <= device->lanes * SMK_TRSV_ITEMS && words[SMK_SURVEY_LANES] <= most_lanes;
    return suits ? words[SMK_SURVEY_LANES] : 0;
}

/* Returns the rows by band, and makes their tiles, and keys that order each tile by level. */
static smk_array *cut_bands(smk_context *context, smk_params_tiling *params, int64_t bands, smk_array **tiles,
                            smk_array **keys) {
    const int64_t rows = params->rows;
    smk_array *order = smk_new_array(context, SMK_I32, rows);
    *keys = smk_new_array(context, SMK_I32, rows);
    params->order = smk_at(order);
    params->keys = smk_at(*keys);
    launch(context, SMK_TILING_BANDS, rows, params);
    smk_sort(context, smk_bits_below(bands), keys, &order);

    smk_array *band_ptr = smk_compress_indices(context, *keys, bands);
    smk_array *teams = smk_new_array(context, SMK_U32, rows);
    params->order = smk_at(order);
    params->keys = smk_at(*keys);
    params->lanes = smk_at(teams);
    launch(context, SMK_TILING_TEAMS, rows, params);
    smk_array *lane_ptr = smk_new_offsets(context, teams, false);

    *tiles = smk_new_array(context, SMK_I32, rows);
    params->starts = smk_at(band_ptr);
    params->lanes = smk_at(lane_ptr);
    params->tiles = smk_at(*tiles);
    launch(context, SMK_TILING_TILES, rows, params);
    SMK_DESTROY_ARRAYS(band_ptr, teams, lane_ptr);
    return order;
}

static smk_array *lay_out(smk_context *context, smk_params_tiling *params, int64_t bands, smk_array **row_slot) {
    smk_array *tiles, *keys;
    smk_array *order = cut_bands(context, params, bands, &tiles, &keys);
    smk_sort(context, smk_bits_below((int64_t)params->tile_count * params->band_levels * SMK_CLASSES), &keys, &order);

    smk_array *tile_ptr = smk_compress_indices(context, tiles, params->tile_count);
    smk_array *places = smk_new_array(context, SMK_U32, params->rows);
    smk_array *counts = smk_new_array(context, SMK_U32, params->tile_count);
    params->order = smk_at(order);
    params->keys = smk_at(keys);
    params->starts = smk_at(tile_ptr);
    params->places = smk_at(places);
    params->lanes = smk_at(counts);
    launch(context, SMK_TILING_PACK, params->tile_count, params);
    smk_array *tile_slots = smk_new_offsets(context, counts, true);

    smk_array *slots = smk_new_filled(context, SMK_TILE_LANE_WORDS * (int64_t)smk_receive(context), 0, 0);
    *row_slot = smk_new_array(context, SMK_I32, params->rows);
    params->lanes = smk_at(tile_slots);
    params->slots = smk_at(slots);
    params->row_slot = smk_at(*row_slot);
    launch(context, SMK_TILING_SLOTS, params->rows, params);
    SMK_DESTROY_ARRAYS(tiles, keys, order, tile_ptr, places, counts, tile_slots);
    return slots;
}

smk_array *smk_tile_triangle(smk_context *context, const smk_triangle *triangle, const smk_array *levels,
                             smk_sweep *sweep, smk_array **row_slot) {
    const smk_device *device = context->device;
    smk_params_tiling params = {.row_ptr = smk_at(triangle->matrix->major),
                                .diagonal = smk_at(triangle->diagonal),
                                .rows = (uint32_t)triangle->rows,
                                .upper = triangle->upper};
    const int64_t unfolded = survey(context, triangle, sweep, params);
    if (unfolded == 0)
        return NULL;
    params.levels = smk_at(levels);
    /* Folding pays where most rows would otherwise take several lanes. */
    params.fold = 2 * unfolded > 3 * triangle->rows ? 2 : 1;
    sweep->kernel = params.fold > 1 ? smk_kernel_trsv_folded : smk_kernel_trsv_tiled;
    sweep->is_narrow = true;
    params.tile_tasks = smk_polling_waves(device, sweep);
    const int64_t tile_lanes = (int64_t)params.tile_tasks * device->lanes;
    const int64_t filling =
        LEAST_BAND_TILES * tile_lanes * sweep->levels / smk_max(unfolded / params.fold, triangle->rows);
    params.band_levels = (uint32_t)smk_max(BAND_LEVELS, filling);
    const int64_t bands = smk_groups(sweep->levels, params.band_levels);
    params.tile_count = (uint32_t)(bands + unfolded / (tile_lanes / 2));

    smk_array *slots = lay_out(context, &params, bands, row_slot);
    sweep->tasks = smk_array_length(slots) / SMK_TILE_LANE_WORDS / device->lanes;
    return slots;
}
