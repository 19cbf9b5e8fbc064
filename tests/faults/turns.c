#include "turns.h"

#include <inttypes.h>
#include <string.h>

/* Where the test stands, for its messages. */
static const char *stop_name = "";
static int64_t turn;

static int64_t refusals; /* in this turn */

typedef struct holdings {
    int64_t objects, bytes, references;
} holdings;

static void require(bool condition, const tour *self, const char *call, const char *complaint) {
    if (condition)
        return;
    fault_arm(FAULT_NONE, 0);
    fail_msg("%s, turn %" PRId64 ": %s %s (%s: %s)", stop_name, turn, call, complaint, smk_status_name(self->status),
             smk_context_message(self->context));
}

static holdings take_stock(void) {
    assert_ok(smk_memory_trim(context));
    return (holdings){live_objects, context->pool.used, context->references};
}

static void require_no_leak(const tour *self, holdings before) {
    const holdings after = take_stock();
    require(memcmp(&before, &after, sizeof after) == 0, self, "the visit", "leaked");
}

/* The companion's calls write their messages to the tour. */
static const char *message_of(const tour *self, const char *call) {
    return strstr(call, "self->message") ? self->message : smk_context_message(self->context);
}

static void forget_messages(tour *self) {
    self->message[0] = context->message[0] = context->device->message[0] = '\0';
}

tour small_tour(void) {
    tour made = {.context = context, .dtype = SMK_F64, .rows = 3};
    smk_context_set_poison(context, false); /* which would add a launch to every allocation */
    tour_open(&made);
    assert_null(made.failed_call);
    return made;
}

static bool expect_no_memory(tour *self, const char *call) {
    if (self->status == SMK_OK)
        return false;
    require(self->status == SMK_ERROR_NO_MEMORY && fault_has_struck() && refusals++ == 0, self, call, "failed");
    require(strstr(message_of(self, call), "memory"), self, call, "did not name the cause");
    if (!strstr(call, "(plan") && !strstr(call, "(log"))
        return false;
    smk_context_set_poison(context, true); /* or the pool would hand out the last turn's results */
    return true;
}

void fail_each_allocation(tour *self, const tour_stop *stop) {
    stop_name = stop->name;
    self->judge = expect_no_memory;
    const uint64_t expected = tour_visit(self, stop);
    const holdings before = take_stock();
    bool refused = false;
    bool struck = true;
    for (turn = 0; struck; turn++) {
        forget_messages(self);
        refusals = 0;
        fault_arm(FAULT_MEMORY, turn);
        const uint64_t digest = tour_visit(self, stop);
        struck = fault_has_struck();
        refused |= refusals > 0;
        fault_arm(FAULT_NONE, 0);
        smk_context_set_poison(context, false);
        require(self->failed_call || digest == expected, self, "the visit", "gave other results");
        self->failed_call = NULL;
        require_no_leak(self, before);
    }
    require(refused, self, "the visit", "never ran out of memory");
}

/* A function that returns nothing may be the first to meet the loss, and one that only enqueues need not notice. */
bool expect_loss(tour *self, const char *call) {
    if (self->status == SMK_OK && !self->failed_call)
        return false;
    require(self->status == SMK_ERROR_DEVICE_LOST && fault_has_struck(), self, call, "gave the wrong status");
    require(message_of(self, call)[0], self, call, "gave no message");
    return false;
}

/* A new context for each turn would take minutes. The device is not really lost, so the old one is revived. */
void lose_at_each_turn(tour *self, const tour_stop *stop) {
    stop_name = stop->name;
    self->judge = expect_loss;
    const uint64_t expected = tour_visit(self, stop);
    const holdings before = take_stock();
    bool struck = true;
    for (turn = 0; struck; turn++) {
        forget_messages(self);
        fault_arm(FAULT_LOSS, turn);
        const uint64_t digest = tour_visit(self, stop);
        struck = fault_has_struck();
        require(self->failed_call || digest == expected, self, "the visit", "passed off wrong results");
        if (struck)
            require(!CALL(smk_synchronize(context)) && !CALL(smk_flush(context)), self, "the context", "is not lost");
        fault_arm(FAULT_NONE, 0);
        context->status = SMK_OK;
        self->failed_call = NULL;
        require_no_leak(self, before);
    }
    require(turn > 1, self, "the visit", "never used the device");
}

smk_status borrow_context(smk_context *lender, smk_context **made, char *message) {
    if (lender->device->info.backend == SMK_BACKEND_CUDA)
        return smk_context_from_cuda(&lender->device->cuda, NULL, made, message);
    const smk_vulkan_handles handles = vulkan_handles_of(lender);
    return smk_context_from_vulkan(&handles, NULL, made, message);
}

void fail_in_making_a_context(fault_kind kind, smk_status expected) {
    const smk_context_options options = {.size = sizeof options, .backend = context->device->info.backend};
    const int64_t before = live_objects;
    for (int borrowed = 0; borrowed < 2; borrowed++) {
        bool struck = true;
        for (turn = 0; struck; turn++) {
            char message[SMK_MESSAGE_SIZE] = "";
            smk_context *made = context;
            fault_arm(kind, turn);
            const smk_status status =
                borrowed ? borrow_context(context, &made, message) : smk_context_create(&options, &made, message);
            struck = fault_has_struck();
            fault_arm(FAULT_NONE, 0);
            assert_int_equal(status, struck ? expected : SMK_OK);
            assert_true(struck ? !made && message[0] : turn > 0);
            smk_context_destroy(made);
            assert_int_equal(live_objects, before);
        }
    }
}
