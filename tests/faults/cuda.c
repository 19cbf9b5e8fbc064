/* Takes the backend's calls of the CUDA runtime. CMakeLists.txt finds their names here. */
#include <cuda_runtime_api.h>

#include "faults.h"

#define MAKER(name, parameters, arguments)                                                                             \
    cudaError_t faulty_##name parameters {                                                                             \
        const cudaError_t error = fault_strikes(FAULT_MEMORY) ? cudaErrorMemoryAllocation : name arguments;            \
        live_objects += error == cudaSuccess;                                                                          \
        return error;                                                                                                  \
    }
#define DESTROYER(name, type)                                                                                          \
    cudaError_t faulty_##name(type object) {                                                                           \
        live_objects -= object != NULL;                                                                                \
        return name(object);                                                                                           \
    }
/* The real call goes ahead. Unlike Vulkan, CUDA lets memory be freed under work in flight. */
#define LOSES(name, parameters, arguments)                                                                             \
    cudaError_t faulty_##name parameters {                                                                             \
        const cudaError_t error = name arguments;                                                                      \
        return fault_strikes(FAULT_LOSS) ? cudaErrorLaunchFailure : error;                                             \
    }

// clang-format off
MAKER(cudaMalloc, (void **made, size_t bytes), (made, bytes))
MAKER(cudaHostAlloc, (void **made, size_t bytes, unsigned flags), (made, bytes, flags))
MAKER(cudaStreamCreateWithFlags, (cudaStream_t *made, unsigned flags), (made, flags))
MAKER(cudaEventCreate, (cudaEvent_t *made), (made))
MAKER(cudaGraphInstantiate, (cudaGraphExec_t *made, cudaGraph_t graph, unsigned long long flags), (made, graph, flags))

DESTROYER(cudaFree, void *)
DESTROYER(cudaFreeHost, void *)
DESTROYER(cudaStreamDestroy, cudaStream_t)
DESTROYER(cudaEventDestroy, cudaEvent_t)
DESTROYER(cudaGraphExecDestroy, cudaGraphExec_t)

LOSES(cudaLaunchKernel, (const void *entry, dim3 grid, dim3 group, void **params, size_t shared, cudaStream_t stream),
      (entry, grid, group, params, shared, stream))
LOSES(cudaGraphLaunch, (cudaGraphExec_t graph, cudaStream_t stream), (graph, stream))
LOSES(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), (event, stream))
LOSES(cudaEventSynchronize, (cudaEvent_t event), (event))
LOSES(cudaStreamSynchronize, (cudaStream_t stream), (stream))
LOSES(cudaMemcpyAsync, (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream),
      (to, from, bytes, kind, stream))
// clang-format on
