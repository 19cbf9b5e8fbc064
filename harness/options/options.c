#include "harness/options/options.h"

#include "harness/ops/table.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

const char *const tier_names[TIER_COUNT] = {"default", "portable", "polling"};

enum {
    BENCH = BIT(COMMAND_BENCH),
    VERIFY = BIT(COMMAND_VERIFY),
    RUN = BIT(COMMAND_RUN),
    SWEEPS = VERIFY | BENCH,
    DATASETS = SWEEPS | BIT(COMMAND_LIST) | BIT(COMMAND_FETCH),
    DEVICES = BIT(COMMAND_DEVICES),
    MAX_COUNT = 1000000, /* of shards, samples, processes or iterations */
    MAX_JOBS = 256,
    MOST_TEST_JOBS = 4, /* by default: more processes wait longer for their turns at the device than they spare */
};

/* A flag with a short form has that letter as its key. */
typedef enum {
    KEY_HELP = 'h',
    KEY_OUT = 'o',
    KEY_VERBOSE = 'v',
    KEY_JOBS = 'j',
    KEY_DATASET = 256,
    KEY_TEST,
    KEY_SHARD,
    KEY_BACKEND,
    KEY_PEER,
    KEY_DEVICE,
    KEY_OP,
    KEY_SKIP,
    KEY_FORMAT,
    KEY_COO,
    KEY_DTYPE,
    KEY_PHASE,
    KEY_TIER,
    KEY_PATTERN,
    KEY_SEED,
    KEY_TIMEOUT,
    KEY_MAX_WORK,
    KEY_RESUME,
    KEY_SHRINK,
    KEY_BUDGET,
    KEY_WAKE,
    KEY_SAMPLES,
    KEY_AUDIT_SEED,
    KEY_COLD,
    KEY_PROCESSES,
    KEY_LOCK,
    KEY_GUARD_MEMORY,
    KEY_RUN_OPTION,
    KEY_COEFFICIENT,
    KEY_PRECONDITIONER,
    KEY_TOLERANCE,
    KEY_MAX_ITERATIONS,
    KEY_RESTART,
    KEY_NEAR_NULL,
    KEY_BLOCK_SIZE,
    KEY_DEGREE,
    KEY_FILL_LEVEL,
} key;

typedef struct {
    const char *name, *value; /* a value named LIST is split at commas */
    key key;
    unsigned commands;
    const char *help;
    int run_option; /* the index of the operation's option, for a flag of `run` that sets one */
} flag;

static const flag flags[] = {
    {"test", NULL, KEY_TEST, DEVICES, .help = "try each device's features, arithmetic, progress and operations"},
    {"out", "FILE", KEY_OUT, DEVICES, .help = "the file that --test writes (sparsemark-devices.json)"},
    {"backend", "LIST", KEY_BACKEND, DEVICES, .help = "cuda or vulkan, for --test (all that are present)"},
    {"device", "N", KEY_DEVICE, DEVICES, .help = "the one device for --test to try (each usable one)"},
    {"op", "LIST", KEY_OP, DEVICES, .help = "operations or families for --test to try (all)"},
    {"timeout", "SECONDS", KEY_TIMEOUT, DEVICES, .help = "for one step or case of --test (30)"},
    {"jobs", "N", KEY_JOBS, DEVICES, .help = "processes for each batch of --test (half the cores, at most 4)"},
    {"dataset", "D", KEY_DATASET, DATASETS, .help = "sets, collection names, files, folders, generators (quick)"},
    {"shard", "I/N", KEY_SHARD, DATASETS, .help = "part I of N, from 1, balanced by entries"},
    {"out", "DIR", KEY_OUT, SWEEPS, .help = "where results.json and junit.xml go (results)"},
    {"out", "FILE", KEY_OUT, RUN, .help = "the Matrix Market file to write; - for standard output"},
    {"backend", "LIST", KEY_BACKEND, SWEEPS, .help = "cuda, vulkan or none (all that are present)"},
    {"backend", "NAME", KEY_BACKEND, RUN, .help = "cuda or vulkan (cuda if it is present)"},
    {"peer", "LIST", KEY_PEER, SWEEPS | DEVICES, .help = "names, .so or .py files, all, python or none (all)"},
    {"device", "N", KEY_DEVICE, SWEEPS | RUN, .help = "as `sparsemark devices` numbers them (0)"},
    {"op", "LIST", KEY_OP, SWEEPS, .help = "operations or families, each perhaps as NAME:PHASE (all)"},
    {"skip", "LIST", KEY_SKIP, SWEEPS, .help = "operations or families to leave out"},
    {"format", "LIST", KEY_FORMAT, SWEEPS, .help = "csr, csc, coo, array (all)"},
    {"format", "NAME", KEY_FORMAT, RUN, .help = "csr, csc or coo (coo where the operation has it)"},
    {"coo", "LIST", KEY_COO, SWEEPS, .help = "COO operands: sorted, shuffled, duplicates (all)"},
    {"dtype", "LIST", KEY_DTYPE, VERIFY, .help = "f32, f64, i32, u32, and for arrays i64, u64 (all)"},
    {"dtype", "LIST", KEY_DTYPE, BENCH, .help = "f32, f64, i32, u32, i64, u64 or all (f64 where there is one)"},
    {"dtype", "NAME", KEY_DTYPE, RUN, .help = "f32, f64, i32 or u32 (f64)"},
    {"phase", "LIST", KEY_PHASE, SWEEPS, .help = "total, analyse, execute (all)"},
    {"tier", "NAME", KEY_TIER, SWEEPS | RUN, .help = "default, portable or polling"},
    {"pattern", "NAME", KEY_PATTERN, SWEEPS, .help = "of B: shifted, identical, disjoint or transposed (shifted)"},
    {"seed", "N", KEY_SEED, SWEEPS, .help = "for operands' patterns, order and values (1)"},
    {"timeout", "SECONDS", KEY_TIMEOUT, SWEEPS, .help = "for one case (600)"},
    {"max-work", "N", KEY_MAX_WORK, SWEEPS, .help = "multiply-adds in one LU or Cholesky (by device and family)"},
    {"resume", NULL, KEY_RESUME, SWEEPS, .help = "keep the cases that DIR/results.json has"},
    {"shrink", NULL, KEY_SHRINK, SWEEPS, .help = "find a small matrix that fails as a case did, in DIR/shrunk"},
    {"budget", "SECONDS", KEY_BUDGET, BENCH, .help = "to spend on one case's 5 to 30 samples (0.02)"},
    {"wake", "SECONDS", KEY_WAKE, BENCH, .help = "of load to raise an idle GPU's clocks before timing (0.5)"},
    {"samples", "N", KEY_SAMPLES, BENCH, .help = "take exactly this many samples"},
    {"audit-seed", "N", KEY_AUDIT_SEED, BENCH, .help = "picks the timed runs that are checked (at random)"},
    {"cold", NULL, KEY_COLD, BENCH, .help = "flush the device's L2 cache before each sample"},
    {"processes", "N", KEY_PROCESSES, BENCH, .help = "time each case in this many processes, in turn (1)"},
    {"jobs", "N", KEY_JOBS, SWEEPS, .help = "matrices to work on at once (1); bench then needs --lock"},
    {"lock", "FILE", KEY_LOCK, BENCH, .help = "take turns at the device with all jobs and runs that name FILE"},
    {"guard-memory", NULL, KEY_GUARD_MEMORY, SWEEPS | RUN, .help = "put sentinels round each device buffer"},
    {"verbose", NULL, KEY_VERBOSE, SWEEPS, .help = "print a line for each case"},
    {"drop", "TOL", KEY_RUN_OPTION, RUN, "drop entries with |v| <= TOL", OPTION_drop_tolerance},
    {"drop-nonfinite", NULL, KEY_RUN_OPTION, RUN, "drop infinities and NaN", OPTION_drop_nonfinite},
    {"alpha", "X", KEY_COEFFICIENT, RUN, "multiply A by X (1)", OPTION_alpha},
    {"beta", "X", KEY_COEFFICIENT, RUN, "multiply B by X (1)", OPTION_beta},
    {"transpose", NULL, KEY_RUN_OPTION, RUN, "use the transpose of A", OPTION_transpose},
    {"upper", NULL, KEY_RUN_OPTION, RUN, "use the upper triangle", OPTION_upper},
    {"unit", NULL, KEY_RUN_OPTION, RUN, "take the diagonal as all ones", OPTION_unit},
    {"shift", "S", KEY_RUN_OPTION, RUN, "factor A + S I, for S >= 0", OPTION_shift},
    {"preconditioner", "P", KEY_PRECONDITIONER, RUN, "jacobi, block_jacobi, chebyshev, ic0, ilu0, ilu or amg (none)",
     OPTION_preconditioner},
    {"tolerance", "TOL", KEY_TOLERANCE, RUN, "stop at |b - A x| <= TOL |b| (1e-8; 1e-4 in f32)", OPTION_tolerance},
    {"max-iterations", "N", KEY_MAX_ITERATIONS, RUN, "give up after this many (10000)", OPTION_max_iterations},
    {"max-iterations", "N", KEY_MAX_ITERATIONS, SWEEPS, .help = "of an iterative solve (from its predicted work)"},
    {"restart", "N", KEY_RESTART, RUN, "iterations in a cycle of GMRES (30)", OPTION_restart},
    {"scale-rows", NULL, KEY_RUN_OPTION, RUN, "test the residual with each row divided by its size", OPTION_scale_rows},
    {"near-null", "FILE", KEY_NEAR_NULL, RUN, "amg: vectors that A nearly annihilates (constants)", OPTION_near_null},
    {"block-size", "N", KEY_BLOCK_SIZE, RUN, "the rows of a node in amg, or of a block in block_jacobi",
     OPTION_block_size},
    {"full-cycle", NULL, KEY_RUN_OPTION, RUN, "amg: keep the cycle's matrices in A's type (f32)", OPTION_full_cycle},
    {"degree", "N", KEY_DEGREE, RUN, "chebyshev: its products with A (4)", OPTION_degree},
    {"fill-level", "K", KEY_FILL_LEVEL, RUN, "ilu: the level of fill (8)", OPTION_fill_level},
    {"multicolor", NULL, KEY_RUN_OPTION, RUN, "ic0, ilu0, ilu: reorder for few levels", OPTION_multicolor},
    {"help", NULL, KEY_HELP, DATASETS | DEVICES | RUN, .help = "print this"},
};

void options_print_help(command chosen, FILE *stream) {
    for (const flag *at = flags; at < flags + COUNT_OF(flags); at++) {
        if (at->commands & BIT(chosen)) {
            char letter[] = {'-', (char)at->key, ',', '\0'};
            char *usage = format_text("--%s %s", at->name, at->value ? at->value : "");
            fprintf(stream, "  %3s %-20s %s\n", at->key < KEY_DATASET ? letter : "", usage, at->help);
            free(usage);
        }
    }
}

static int parse_name(const flag *given, const char *text, const char *const *names, int count) {
    char known[256] = "";
    for (int i = 0; i < count; i++) {
        if (!names[i]) {
            continue;
        }
        if (strcmp(text, names[i]) == 0) {
            return i;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", names[i]);
    }
    die(EXIT_USAGE, "--%s: '%s' is not one of %s", given->name, text, known);
}

static unsigned parse_set(const flag *given, const char *text, const char *const *names, int count) {
    return strcmp(text, "all") == 0 ? BIT(count) - 1 : BIT(parse_name(given, text, names, count));
}

static unsigned parse_dtypes(const flag *given, const char *text) {
    const char *names[HOST_TYPE_LIMIT - 1];
    for (int i = 0; i < COUNT_OF(names); i++) {
        names[i] = smk_dtype_name((smk_dtype)(i + 1));
    }
    return parse_set(given, text, names, COUNT_OF(names)) << 1;
}

static long long parse_integer(const flag *given, const char *text, long long least, long long most) {
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most) {
        die(EXIT_USAGE, "--%s: '%s' is not a whole number from %lld to %lld", given->name, text, least, most);
    }
    return value;
}

static double parse_number(const flag *given, const char *text, bool allow_zero) {
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0 || (value == 0 && !allow_zero)) {
        die(EXIT_USAGE, "--%s: '%s' is not a number %s", given->name, text, allow_zero ? "of at least 0" : "above 0");
    }
    return value;
}

static double parse_coefficient(const flag *given, const char *text) {
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value)) {
        die(EXIT_USAGE, "--%s: '%s' is not a finite number", given->name, text);
    }
    return value;
}

static void parse_shard(options *self, const flag *given, char *text) {
    char *slash = strchr(text, '/');
    if (!slash) {
        die(EXIT_USAGE, "--shard: '%s' is not I/N, such as 2/8", text);
    }
    *slash = '\0';
    self->shard_count = (int)parse_integer(given, slash + 1, 1, MAX_COUNT);
    self->shard_index = (int)parse_integer(given, text, 1, self->shard_count);
}

static void mark_operations(const options *self, const flag *given, char *name, unsigned *marks) {
    char *phase = given->key == KEY_OP && self->command != COMMAND_DEVICES ? strchr(name, ':') : NULL;
    unsigned phases = USUAL_PHASES;
    if (phase) {
        *phase++ = '\0';
        phases = parse_set(given, phase, phase_names, PHASE_COUNT);
    }
    bool found = false;
    for (int i = 0; operation_at(i); i++) {
        const operation *op = operation_at(i);
        if (strcmp(name, "all") == 0 || strcmp(name, op->name) == 0 || strcmp(name, op->family) == 0) {
            marks[i] |= phases;
            found = true;
        }
    }
    if (!found) {
        die(EXIT_USAGE, "--%s: there is no operation '%s'; `sparsemark %s --help` lists them", given->name, name,
            self->argv[1]);
    }
}

static void apply_solver_flag(options *self, const flag *given, const char *text) {
    if (given->key == KEY_PRECONDITIONER) {
        op_options_set(&self->run_options, given->run_option,
                       parse_name(given, text, preconditioner_names, PRECONDITIONER_COUNT));
    } else if (given->key == KEY_TOLERANCE) {
        op_options_set(&self->run_options, given->run_option, parse_number(given, text, false));
    } else if (given->key == KEY_RESTART) {
        op_options_set(&self->run_options, given->run_option, (double)parse_integer(given, text, 1, SMK_MAX_RESTART));
    } else if (given->key == KEY_NEAR_NULL) {
        self->near_null = optarg;
        op_options_set(&self->run_options, given->run_option, 1);
    } else if (given->key == KEY_BLOCK_SIZE || given->key == KEY_DEGREE) {
        int most = given->key == KEY_DEGREE ? SMK_MAX_DEGREE : SMK_MAX_BLOCK_SIZE;
        op_options_set(&self->run_options, given->run_option, (double)parse_integer(given, text, 1, most));
    } else if (given->key == KEY_FILL_LEVEL) {
        long long level = parse_integer(given, text, 0, SMK_MAX_FILL_LEVEL);
        op_options_set(&self->run_options, given->run_option, level > 0 ? (double)level : -1);
    } else if (self->command == COMMAND_RUN) {
        op_options_set(&self->run_options, given->run_option, (double)parse_integer(given, text, 1, INT32_MAX));
    } else {
        self->max_iterations = parse_integer(given, text, 1, MAX_COUNT);
    }
}

static void add_dataset(options *self, const char *text) {
    char *joined = self->dataset ? format_text("%s,%s", self->dataset, text) : format_text("%s", text);
    free(self->dataset);
    self->dataset = joined;
}

static void apply_flag(options *self, const flag *given, char *text) {
    static const char *const coo_names[] = {"sorted", "shuffled", "duplicates"};
    switch (given->key) {
    case KEY_HELP:
        self->help = true;
        break;
    case KEY_TEST:
        self->test = true;
        break;
    case KEY_OUT:
        self->out = optarg;
        break;
    case KEY_VERBOSE:
        self->verbose = true;
        break;
    case KEY_JOBS:
        self->jobs = (int)parse_integer(given, text, 1, MAX_JOBS);
        break;
    case KEY_LOCK:
        self->lock = optarg;
        break;
    case KEY_DATASET:
        add_dataset(self, text);
        break;
    case KEY_SHARD:
        parse_shard(self, given, text);
        break;
    case KEY_BACKEND:
        options_add_backend(self, text);
        self->backends_given = true;
        break;
    case KEY_PEER:
        options_add_peer(self, text);
        self->peers_given = true;
        break;
    case KEY_DEVICE:
        self->settings.device = parse_integer(given, text, 0, INT32_MAX);
        self->device_given = true;
        break;
    case KEY_OP:
        mark_operations(self, given, text, self->named_ops);
        self->ops_given = true;
        break;
    case KEY_SKIP:
        mark_operations(self, given, text, self->skipped_ops);
        break;
    case KEY_FORMAT:
        self->forms |= parse_set(given, text, form_names, FORM_COUNT);
        break;
    case KEY_COO:
        self->coo_forms |= parse_set(given, text, coo_names, COUNT_OF(coo_names)) << FORM_COO;
        break;
    case KEY_DTYPE:
        self->dtypes |= parse_dtypes(given, text);
        break;
    case KEY_PHASE:
        self->phases |= parse_set(given, text, phase_names, PHASE_COUNT);
        break;
    case KEY_TIER:
        self->settings.tier = parse_name(given, text, tier_names, TIER_COUNT);
        break;
    case KEY_PATTERN:
        self->pattern = (pattern)parse_name(given, text, pattern_names, PATTERN_COUNT);
        break;
    case KEY_SEED:
        self->seed = (uint64_t)parse_integer(given, text, 0, INT64_MAX);
        break;
    case KEY_TIMEOUT:
        self->timeout_s = parse_number(given, text, false);
        break;
    case KEY_MAX_WORK:
        self->max_work = parse_number(given, text, false);
        break;
    case KEY_RESUME:
        self->resume = true;
        break;
    case KEY_SHRINK:
        self->shrink = true;
        break;
    case KEY_BUDGET:
        self->timing.budget_s = parse_number(given, text, true);
        break;
    case KEY_WAKE:
        self->timing.wake_s = parse_number(given, text, true);
        break;
    case KEY_AUDIT_SEED:
        self->timing.audit_seed = (uint32_t)parse_integer(given, text, 1, UINT32_MAX);
        break;
    case KEY_SAMPLES:
        self->timing.samples = (int)parse_integer(given, text, 1, MAX_COUNT);
        break;
    case KEY_COLD:
        self->timing.cold = true;
        break;
    case KEY_PROCESSES:
        self->processes = (int)parse_integer(given, text, 1, MAX_COUNT);
        break;
    case KEY_GUARD_MEMORY:
        self->settings.guard_memory = true;
        break;
    case KEY_RUN_OPTION:
        op_options_set(&self->run_options, given->run_option, given->value ? parse_number(given, text, true) : 1);
        break;
    case KEY_COEFFICIENT:
        op_options_set(&self->run_options, given->run_option, parse_coefficient(given, text));
        break;
    default:
        apply_solver_flag(self, given, text);
    }
}

static void take_flag(options *self, const flag *given) {
    if (given->value && !*optarg) {
        die(EXIT_USAGE, "--%s needs a value", given->name);
    }
    char *text = format_text("%s", given->value ? optarg : "");
    const char *separators = given->value && strcmp(given->value, "LIST") == 0 ? "," : "";
    for (char *rest = text; rest;) {
        char *item = strsep(&rest, separators);
        if (given->value && !*item) {
            die(EXIT_USAGE, "--%s: '%s' has an empty item", given->name, optarg);
        }
        apply_flag(self, given, item);
    }
    free(text);
}

/* getopt_long returns a short flag's letter, or KEY_DATASET plus a long flag's place in the table. */
static const flag *flag_for(int code, command chosen) {
    for (int i = 0; i < COUNT_OF(flags); i++) {
        bool matches = code < KEY_DATASET ? code == (int)flags[i].key : code == KEY_DATASET + i;
        if (matches && flags[i].commands & BIT(chosen)) {
            return &flags[i];
        }
    }
    return NULL;
}

/* Two batches run at once. */
static int default_test_jobs(void) {
    int half = (core_count() + 1) / 2;
    return half < MOST_TEST_JOBS ? half : MOST_TEST_JOBS;
}

void options_parse(options *self, command chosen, int argc, char **argv) {
    *self = (options){.command = chosen, .argc = argc, .argv = argv, .seed = 1};
    self->timeout_s = chosen == COMMAND_DEVICES ? 30 : 600;
    self->timing.budget_s = 0.02;
    self->timing.wake_s = 0.5;
    self->processes = 1;
    self->jobs = chosen == COMMAND_DEVICES ? default_test_jobs() : 1;
    self->words = allocate((size_t)argc, sizeof *self->words);
    struct option known[COUNT_OF(flags) + 1] = {{0}};
    for (int i = 0, count = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].commands & BIT(chosen)) {
            known[count++] = (struct option){flags[i].name, flags[i].value != NULL, NULL, KEY_DATASET + i};
        }
    }
    /* The leading '-' returns other words as code 1 and leaves argv in its order; the ':' silences getopt. */
    optind = 0;
    const flag *for_test = NULL;
    for (int code; (code = getopt_long(argc - 1, argv + 1, "-:ho:vj:", known, NULL)) != -1;) {
        const flag *given = flag_for(code, chosen);
        if (code == 1) {
            self->words[self->word_count++] = optarg;
        } else if (given) {
            take_flag(self, given);
            for_test = given->commands == DEVICES ? given : for_test;
        } else if (code == ':') {
            die(EXIT_USAGE, "%s needs a value", argv[optind]);
        } else if (code != '?' || (optopt > 0 && optopt < KEY_DATASET)) {
            die(EXIT_USAGE, "%s has no option -%c; try --help", argv[1], code == '?' ? optopt : code);
        } else {
            die(EXIT_USAGE, "%s has no option %s; try --help", argv[1], argv[optind]);
        }
    }
    while (++optind < argc) {
        self->words[self->word_count++] = argv[optind];
    }
    if (chosen == COMMAND_RUN) {
        return;
    }
    if (self->word_count > 0) {
        die(EXIT_USAGE, "%s takes only options, not '%s'; try --help", argv[1], self->words[0]);
    }
    if (for_test && !self->test && !self->help) {
        die(EXIT_USAGE, "devices takes --%s only with --test", for_test->name);
    }
    if (self->test && self->peers_given) {
        die(EXIT_USAGE, "--test is for the backends; `sparsemark verify --peer` checks a peer");
    }
    if (chosen == COMMAND_BENCH && self->jobs > 1 && !self->lock) {
        die(EXIT_USAGE, "bench takes --jobs only with --lock FILE, or the jobs would disturb each other's times");
    }
    if (!self->dataset) {
        add_dataset(self, "quick");
    }
    if (!self->backends_given) {
        options_add_backend(self, "all");
    }
    if (!self->peers_given && !self->test) {
        options_add_peer(self, "all");
    }
    self->out = self->out ? self->out : self->test ? "sparsemark-devices.json" : "results";
}

void options_free(options *self) {
    for (int i = 0; i < self->impl_count; i++) {
        free(self->impls[i].name);
        free(self->impls[i].path);
        free(self->impls[i].argument);
    }
    free(self->impls);
    free(self->words);
    free(self->dataset);
}
