/* The seam: what a backend implements. Commands run in the order given, each seeing what earlier ones wrote. A
 * function that fails describes the cause in the device's `message`. */
#ifndef SMK_DEVICE_DEVICE_H
#define SMK_DEVICE_DEVICE_H

#include "device/kernels.h"
#include "sparsemark/cuda.h"
#include "sparsemark/vulkan.h"

/* 64-bit words of host memory that kernels can write. */
#define SMK_MAILBOX_SLOTS 128

/* What a caller lends a device to work on. */
typedef union smk_handles {
    smk_cuda_handles cuda;
    smk_vulkan_handles vulkan;
} smk_handles;

/* One driver allocation. */
typedef struct smk_block {
    void *handle; /* the CUDA pointer or the VkBuffer */
    void *memory; /* the VkDeviceMemory */
    smk_address address;
    size_t bytes;
} smk_block;

typedef struct smk_launch {
    smk_kernel kernel;
    smk_dtype dtype;
    uint32_t mode;
    uint32_t groups;
    const void *params;
    smk_kernel_info info;
    /* How long it may take in all. Where that is past SMK_SUBMISSION_TRIPS, its groups may run a share at a time. */
    int64_t trips;
} smk_launch;

typedef struct smk_native_sort {
    smk_dtype key_dtype;
    int key_bits;
    uint32_t count;
    smk_address keys, values, sorted_keys, sorted_values;
    smk_address scratch; /* 0 asks only for scratch_bytes */
    size_t scratch_bytes;
} smk_native_sort;

typedef struct smk_sequence smk_sequence;
typedef struct smk_device_ops smk_device_ops;

/* A backend's own state starts with this. */
typedef struct smk_device {
    const smk_device_ops *ops;
    smk_device_info info;
    smk_cuda_handles cuda;       /* on that backend */
    size_t largest_block;        /* the most bytes that `allocate` may be asked for */
    uint32_t lanes;              /* threads in a subgroup, a power of two from 4 to 32 */
    uint32_t hardware_lanes;     /* threads that may move in lockstep: `lanes`, or a multiple */
    uint32_t widest_group;       /* the threads of the largest workgroup that a kernel may ask for */
    uint32_t working_lanes;      /* how many threads run at once, at least */
    uint32_t polling_lanes;      /* how many threads may spin at once before they slow those that they wait for */
    bool polls;                  /* workgroups make progress while others spin: promised, or else probed */
    bool has_watchdog;           /* a submission may take at most SMK_SUBMISSION_TRIPS */
    bool posts_early;            /* the host may read the mailbox before `wait`, and sees each slot whole */
    bool divides_loosely;        /* its own f64 division or square root misrounds: the core sets this before use */
    bool has_shared_atomic64;    /* 64-bit atomics work in shared memory too */
    uint32_t loop_budget;        /* the steps after which the driver silently ends a thread's loops, or 0 */
    uint32_t features;           /* from features.h */
    smk_address mailbox;         /* where kernels write ... */
    volatile uint64_t *received; /* ... what the host reads here, after `wait` at the latest */
    char message[SMK_MESSAGE_SIZE];
} smk_device;

struct smk_device_ops {
    smk_status (*count)(int64_t *count, char *message);
    smk_status (*describe)(int64_t index, smk_device_info *info, char *message);
    smk_status (*open)(int64_t index, smk_device **device, char *message);
    smk_status (*adopt)(const smk_handles *handles, smk_device **device, char *message);
    void (*close)(smk_device *device);

    smk_status (*allocate)(smk_device *device, size_t bytes, smk_block *block);
    void (*release)(smk_device *device, smk_block *block); /* no command may still use it */
    /* Checks a block of which a caller gave the handle and bytes, and finds its address. */
    smk_status (*borrow)(smk_device *device, smk_block *block);
    smk_status (*upload)(smk_device *device, const smk_block *block, size_t offset, const void *host, size_t bytes);
    smk_status (*download)(smk_device *device, const smk_block *block, size_t offset, void *host, size_t bytes);

    smk_status (*launch)(smk_device *device, const smk_launch *launch);
    smk_status (*flush)(smk_device *device);
    smk_status (*wait)(smk_device *device);

    smk_status (*timer_start)(smk_device *device);
    smk_status (*timer_stop)(smk_device *device, double *seconds);

    /* Launches between record and finish are kept, not run. Nothing else may be called in between. */
    smk_status (*record)(smk_device *device);
    smk_status (*finish)(smk_device *device, smk_sequence **sequence);
    smk_status (*replay)(smk_device *device, smk_sequence *sequence);
    void (*forget)(smk_device *device, smk_sequence *sequence);

    /* Whether the caller is capturing the commands, to run them later and again. NULL where no caller can. */
    bool (*is_captured)(smk_device *device);

    /* Sends later commands to a stream, after all that is on the present one. CUDA's alone. */
    smk_status (*set_stream)(smk_device *device, struct CUstream_st *stream);

    /* NULL where the backend has no sort of its own. */
    smk_status (*sort_pairs)(smk_device *device, smk_native_sort *sort);
};

extern const smk_device_ops smk_cuda_ops;
extern const smk_device_ops smk_vulkan_ops;

/* A launch on this device with no groups, parameters or trips yet. */
smk_launch smk_launch_of(const smk_device *device, smk_kernel kernel, smk_dtype dtype, uint32_t mode);

/* Refuses a type or mode that the kernel is not built for, and a kernel that needs more than the device has. A backend
 * sees only launches that pass. */
smk_status smk_check_launch(smk_device *device, const smk_launch *launch);

/* Formats into `message` (SMK_MESSAGE_SIZE bytes, or NULL) and returns `status`. */
__attribute__((format(printf, 3, 4))) smk_status smk_report(char *message, smk_status status, const char *format, ...);

#endif
