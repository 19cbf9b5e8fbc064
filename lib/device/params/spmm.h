/* SpMM takes SpMV's tiles (device/params/spmv.h), and cuts the dense operands' columns into panels. A workgroup has one
 * tile and one panel. A team of its threads takes a row, and each member 2^MODE of the panel's columns, a team's width
 * apart. */
#ifndef SMK_DEVICE_PARAMS_SPMM_H
#define SMK_DEVICE_PARAMS_SPMM_H

#include "device/params/spmv.h"

#define SMK_SPMM_MODES 3U
#define SMK_SPMM_MOST_COLUMNS 4U /* of a member */

/* Where the operands can be moved in packets of 16 bytes, a mode has these bits: a workgroup has twice the threads, and
 * a member takes two packets, which only spmm_row_split allows. */
#define SMK_SPMM_WIDE 1U
#define SMK_SPMM_TWO_PACKETS 2U
#define SMK_SPMM_THREADS_IN(mode) (SMK_SPMV_THREADS << (SMK_SPMM_WIDE & (mode)))
#define SMK_SPMM_PACKET_THREADS SMK_SPMM_THREADS_IN(MODE)

/* A team adds up to this many carries of a row by itself. All the teams share more. */
#define SMK_SPMM_MOST_CARRIES_FOR_A_TEAM 32U

/* All the teams share a longer row than this. That costs two barriers, and keeps one team from holding up the rest. */
#define SMK_SPMM_LONGEST_FOR_A_TEAM 128U

struct smk_spmm_params {
    smk_address row_ptr, columns, values;
    smk_address boundaries, carries; /* a row of carries for each tile */
    smk_address x, y;
    uint64_t alpha, beta; /* as the bits of values */
    uint32_t reads_y;
    uint32_t rows, x_rows, dense_columns, by_columns;
    uint32_t tiles, panels, log_width;

    /* For packets alone. */
    uint32_t units;          /* the packets in a row of X */
    uint32_t short_row;      /* the tiles cut no row of up to this many entries */
    uint32_t panel_by_panel; /* or else neighbouring workgroups have the panels of one tile */
};

/* The words of `found`, which start as zeros. */
#define SMK_SURVEY_LONGEST 0U
#define SMK_SURVEY_FAR 1U
#define SMK_SURVEY_WORDS 2U

struct smk_spmm_survey_params {
    smk_address row_ptr, columns, found;
    uint32_t rows, far;
};

#endif
