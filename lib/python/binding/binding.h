/* What the parts of sparsemark._core share: a context that threads take turns at, and the owners of its handles. */
#ifndef SMK_PYTHON_BINDING_H
#define SMK_PYTHON_BINDING_H

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include "sparsemark/sparsemark.h"

namespace nb = nanobind;

/* Raises the exception that sparsemark._errors gives the status. */
[[noreturn]] void fail(smk_status status, const std::string &message);

/* Every member needs the GIL. No thread waits for its turn while it holds the GIL, so the one whose turn it is may
 * take the GIL back, as a callback does. */
class Device {
  public:
    Device(smk_backend backend, int64_t index);
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;
    ~Device();

    struct Outcome {
        smk_status status;
        std::string message;
    };

    /* Makes a call of the library in this thread's turn, without the GIL. */
    template <typename Call> Outcome attempt(const Call &call) {
        const Turn turn(*this);
        const nb::gil_scoped_release released;
        const smk_status status = call();
        return {status, status == SMK_OK ? "" : smk_context_message(context)};
    }

    template <typename Call> void run(const Call &call) {
        const Outcome outcome = attempt(call);
        if (outcome.status != SMK_OK)
            fail(outcome.status, outcome.message);
    }

    /* The same on a CUDA stream, as `follow` takes it. */
    template <typename Call> void run_on(uintptr_t to, nb::object owner, const Call &call) {
        const Turn turn(*this);
        follow(to, std::move(owner));
        run(call);
    }

    /* Calls a Python function in one turn, so that no other thread's calls come between its own. */
    nb::object exclusively(const nb::callable &function, const nb::args &arguments) {
        const Turn turn(*this);
        return function(*arguments);
    }

    /* Destroys a handle now, or when the present turn ends: the garbage collector must not wait for a solve. */
    void discard(void (*destroy)(void *), void *handle);

    /* Moves a CUDA context to a stream, and keeps the stream's owner until it moves again. */
    void follow(uintptr_t to, nb::object owner);

    smk_context *context = nullptr;
    smk_device_info info = {};
    int64_t ordinal = 0;

  private:
    class Turn {
      public:
        explicit Turn(Device &of);
        Turn(const Turn &) = delete;
        Turn &operator=(const Turn &) = delete;
        ~Turn();

      private:
        Device &device;
    };

    void end_turn();

    std::recursive_timed_mutex mutex;
    std::vector<std::pair<void (*)(void *), void *>> discarded;
    uintptr_t stream = UINTPTR_MAX; /* the context's own */
    nb::object stream_owner;
    unsigned forks; /* that had led to this process when the device was opened */
};

using SharedDevice = std::shared_ptr<Device>;

template <typename T, void (*destroy)(T *)> struct Handle {
    explicit Handle(SharedDevice on) : device(std::move(on)) {}
    Handle(Handle &&other) noexcept
        : device(std::move(other.device)), handle(std::exchange(other.handle, nullptr)), owned(other.owned) {}
    Handle &operator=(Handle &&) = delete;
    ~Handle() {
        if (handle && owned)
            device->discard([](void *erased) { destroy(static_cast<T *>(erased)); }, handle);
    }

    SharedDevice device;
    T *handle = nullptr;
    bool owned = true;
};

/* Another library's array, which lives as long as any copy of this does. Empty for the pool's own memory, which the C
 * library keeps alive by itself. */
using Lender = nb::ndarray<nb::ro>;

struct Array : Handle<smk_array, smk_array_destroy> {
    using Handle::Handle;
    Lender lender;
};

struct Matrix : Handle<smk_matrix, smk_matrix_destroy> {
    using Handle::Handle;
    Lender major_lender, minor_lender, values_lender;
};

/* An array that something else owns. */
Array view_of(const SharedDevice &device, const smk_array *array, const Lender &lender = {});

/* A new object, whose handle `create` makes. */
template <typename Made, typename Create> Made make(const SharedDevice &device, const Create &create) {
    Made made(device);
    device->run([&] { return create(&made.handle); });
    return made;
}

/* A zeroed struct of the C interface, with its size set. */
template <typename Struct> Struct sized() {
    Struct made = {};
    made.size = sizeof made;
    return made;
}

void bind_device(nb::module_ &module);
void bind_array(nb::module_ &module);
void bind_matrix(nb::module_ &module);
void bind_krylov(nb::module_ &module);
void bind_direct(nb::module_ &module);

#endif
