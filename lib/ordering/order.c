/* From a caller's matrix to its permutation. */
#include "core/core.h"
#include "ordering/ordering.h"

static smk_status check_options(const smk_order_options *o, char *message) {
    if ((unsigned)o->method > SMK_ORDER_GIVEN)
        return smk_report(message, SMK_ERROR_ARGUMENT, "method %d is unknown", (int)o->method);
    if ((o->method == SMK_ORDER_GIVEN) != (o->given != NULL))
        return smk_report(message, SMK_ERROR_ARGUMENT, "SMK_ORDER_GIVEN and `given` go together");
    if (o->partner && (o->match || o->given))
        return smk_report(message, SMK_ERROR_ARGUMENT, "`partner` does not go with `match` or `given`");
    return SMK_OK;
}

static smk_status check_partners(const int32_t *partner, int32_t n, char *message) {
    for (int32_t i = 0; partner && i < n; i++)
        if (partner[i] < 0 || partner[i] >= n || partner[partner[i]] != i)
            return smk_report(message, SMK_ERROR_INDEX, "partner[%d] is %d, which is out of range or has another", i,
                              partner[i]);
    return SMK_OK;
}

/* Makes one vertex of each pair of partners, and then of the vertices that are alike. */
static void merge_rows(smk_worker *worker, smk_analysis *analysis) {
    analysis->graph = analysis->rows;
    if (analysis->partner) {
        analysis->vertex_of = SMK_SCRATCH(worker, int32_t, analysis->rows.n);
        smk_contract(worker, &analysis->rows, analysis->partner, analysis->vertex_of, &analysis->graph);
        analysis->graph.edge_weight = NULL;
    }
    int32_t *merged = smk_compress(worker, &analysis->graph);
    if (!analysis->vertex_of)
        analysis->vertex_of = merged;
    else if (merged)
        for (int32_t i = 0; i < analysis->rows.n; i++)
            analysis->vertex_of[i] = merged[analysis->vertex_of[i]];
}

/* From the order of the vertices to that of the rows. */
static void expand_order(smk_worker *worker, const smk_analysis *analysis, int32_t *perm) {
    const int32_t *order = analysis->tree.order;
    int32_t *next = SMK_SCRATCH(worker, int32_t, analysis->graph.n);
    if (smk_failed(worker))
        return;
    for (int32_t k = 0, at = 0; k < analysis->graph.n; at += analysis->graph.weight[order[k++]])
        next[order[k]] = at;
    for (int32_t i = 0; i < analysis->rows.n; i++) {
        const int32_t partner = analysis->partner ? analysis->partner[i] : i;
        int32_t *at = &next[analysis->vertex_of ? analysis->vertex_of[i] : i];
        if (partner >= i)
            perm[(*at)++] = i;
        if (partner > i)
            perm[(*at)++] = partner;
    }
}

smk_status smk_analyse(smk_worker *worker, const smk_pattern *a, const smk_order_options *options,
                       smk_analysis *analysis, int32_t *perm, char *message) {
    *analysis = (smk_analysis){.partner = options->partner, .method = options->method};
    int32_t *column_place = NULL, *given_place = NULL;
    smk_status status = check_options(options, message);
    if (status == SMK_OK && options->match)
        status = smk_read_permutation(worker, "match", options->match, a->n, &column_place, message);
    if (status == SMK_OK && options->given)
        status = smk_read_permutation(worker, "given", options->given, a->n, &given_place, message);
    if (status == SMK_OK)
        status = check_partners(options->partner, a->n, message);
    if (status == SMK_OK)
        status = smk_graph_of(worker, a, column_place, &analysis->rows, message);
    if (status != SMK_OK)
        return status;

    if (options->given) {
        smk_find_tree(worker, &analysis->rows, options->given, &analysis->tree);
        for (int32_t k = 0; k < a->n; k++)
            perm[k] = options->given[k];
    } else {
        merge_rows(worker, analysis);
        analysis->method =
            smk_choose_order(worker, &analysis->graph, options->method, &analysis->tree, &analysis->dissected);
        expand_order(worker, analysis, perm);
    }
    return smk_memory_status(worker, message);
}

void smk_dissect_instead(smk_worker *worker, smk_analysis *analysis, int32_t *perm) {
    if (!analysis->dissected.order)
        smk_choose_order(worker, &analysis->graph, SMK_ORDER_DISSECTION, &analysis->tree, &analysis->dissected);
    analysis->tree = analysis->dissected;
    analysis->method = SMK_ORDER_DISSECTION;
    expand_order(worker, analysis, perm);
}

smk_status smk_read_order_options(const smk_order_options *theirs, const smk_order_report *report,
                                  smk_order_options *ours, char *message) {
    if (!smk_read_options(ours, sizeof *ours, theirs) || (report && report->size <= sizeof report->size))
        return smk_report(message, SMK_ERROR_ARGUMENT, "the size of the options or of the report is not set");
    if (ours->threads < 0)
        return smk_report(message, SMK_ERROR_ARGUMENT, "the number of threads may not be negative");
    return SMK_OK;
}

void smk_write_order_report(const smk_analysis *analysis, smk_order_report *report) {
    const smk_tree *tree = &analysis->tree;
    const smk_order_report found = {0, analysis->method, tree->entries, tree->flops, tree->longest_column};
    if (report)
        (void)smk_write_info(report, &found, sizeof found);
}

smk_status smk_order(const smk_host_matrix *a, const smk_order_options *options, int32_t *perm,
                     smk_order_report *report, char *message) {
    smk_order_options chosen;
    smk_input input = {0};
    smk_analysis analysis;
    smk_status status = smk_read_order_options(options, report, &chosen, message);
    if (status == SMK_OK)
        status = smk_open_input(a, chosen.threads, &input, message);
    if (status == SMK_OK && !perm && input.pattern.n > 0)
        status = smk_report(message, SMK_ERROR_ARGUMENT, "the place for the permutation is NULL");
    if (status == SMK_OK)
        status = smk_analyse(input.worker, &input.pattern, &chosen, &analysis, perm, message);
    if (status == SMK_OK)
        smk_write_order_report(&analysis, report);
    smk_close_input(&input);
    return status;
}
