/* Small answers that kernels write straight into host memory. The host watches for them there, which spares a
 * submission, a copy and the driver's wake-up, and lets later work run meanwhile. */
#include "core/core.h"

/* A letter is a 32-bit number in 64 bits, so this is none. */
#define NO_LETTER UINT64_MAX

/* Some milliseconds of looking before the host waits in the driver instead, which also finds a lost device. */
#define LOOKS_BEFORE_WAIT (1 << 24)

smk_address smk_open_mailbox(smk_context *context) {
    smk_device *device = context->device;
    if (context->expects_mail) /* from a call that failed before it could read it */
        (void)SMK_DEVICE(context, wait, device);
    for (int i = 0; i < SMK_MAILBOX_LETTERS && smk_ok(context); i++)
        device->received[i] = NO_LETTER;
    context->expects_mail |= smk_ok(context);
    return device->mailbox;
}

static void receive(smk_context *context, int64_t count, uint32_t *words) {
    smk_device *device = context->device;
    int looks = device->info.software ? 0 : LOOKS_BEFORE_WAIT; /* a CPU device needs the core */
    (void)SMK_DEVICE(context, flush, device);
    for (int64_t i = 0; i < count; i++) {
        while (looks > 0 && device->received[i] == NO_LETTER && smk_ok(context))
            looks--;
        if (looks == 0)
            (void)SMK_DEVICE(context, wait, device);
        words[i] = smk_ok(context) ? (uint32_t)device->received[i] : 0;
    }
    context->expects_mail &= !smk_ok(context);
}

uint32_t smk_receive(smk_context *context) {
    uint32_t word;
    receive(context, 1, &word);
    return word;
}

void smk_read_words(smk_context *context, const smk_array *array, int64_t first, int64_t count, uint32_t *words) {
    const smk_params_post params = {smk_at(array) + (uint64_t)first * sizeof(uint32_t), smk_open_mailbox(context),
                                    (uint64_t)count};
    SMK_LAUNCH(context, post, SMK_U32, 0, 1, &params);
    receive(context, count, words);
}

uint32_t smk_read_word(smk_context *context, const smk_array *array, int64_t index) {
    uint32_t word;
    smk_read_words(context, array, index, 1, &word);
    return word;
}
