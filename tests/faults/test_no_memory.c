/* Fails each allocation in turn: the host's, the pool's and the driver's. */
#include <string.h>

#include "turns.h"

static void in_every_operation(void **state) {
    (void)state;
    if (is_guarded())
        return;
    tour operands = small_tour();
    for (const tour_stop *stop = tour_stops; stop->name; stop++)
        fail_each_allocation(&operands, stop);
    tour_close(&operands);
}

/* The first is cut from the pool's block, and the second goes to the driver. */
static void make_large_arrays(tour *self) {
    smk_array *arrays[2] = {NULL};
    for (size_t i = 0; i < COUNT(arrays); i++)
        if (CALL(smk_array_create(self->context, SMK_F64, LARGE_REQUEST_BYTES / sizeof(double), NULL, &arrays[i])))
            CALL(smk_array_write(arrays[i], 0, 1, self->host.values));
    for (size_t i = 0; i < COUNT(arrays); i++)
        smk_array_destroy(arrays[i]);
}

static void in_the_pool(void **state) {
    (void)state;
    tour operands = small_tour();
    fail_each_allocation(&operands, &(tour_stop){"large arrays", make_large_arrays, SMK_TIER_DEFAULT});
    tour_close(&operands);
}

static void in_making_a_context(void **state) {
    (void)state;
    const smk_context_options options = {.size = sizeof options, .backend = context->device->info.backend};
    const int64_t before = live_objects;
    bool struck = !is_guarded();
    for (int64_t turn = 0; struck; turn++) {
        char message[SMK_MESSAGE_SIZE] = "";
        smk_context *made = context;
        fault_arm(FAULT_MEMORY, turn);
        const smk_status status = smk_context_create(&options, &made, message);
        struck = fault_has_struck();
        fault_arm(FAULT_NONE, 0);
        assert_int_equal(status, struck ? SMK_ERROR_NO_MEMORY : SMK_OK);
        assert_true(struck ? !made && strstr(message, "memory") : turn > 0);
        smk_context_destroy(made);
        assert_int_equal(live_objects, before);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(in_every_operation), TEST(in_the_pool), TEST(in_making_a_context)};
    intercept_vulkan();
    return RUN_ON_BACKENDS(tests);
}
