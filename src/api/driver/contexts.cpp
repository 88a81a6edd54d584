#include "api/driver/call.hpp"
#include "device/context.hpp"
#include "device/handles.hpp"
#include "device/stream.hpp"
#include "device/system.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Context;
using device::Handles;
using device::require;

namespace {

constexpr unsigned kApiVersion = 3020;

Context& given_or_current(CUcontext handle) { return handle != nullptr ? *context_of(handle) : context(); }

/// For the forms that CUDA 13 added. Numba takes them for the older ones, and passes nothing where the context goes.
Context& known_or_current(CUcontext handle) {
  const auto known = Handles<Context>::find(handle);
  return known ? *known : context();
}

device::Limit limit_of(CUlimit limit) {
  require(limit < CU_LIMIT_MAX);
  return static_cast<device::Limit>(limit);
}

}  // namespace

WARPSIM_API CUresult cuCtxCreate(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return call([&] {
    require(handle != nullptr && (flags & ~CU_CTX_FLAGS_MASK) == 0);
    if (parameters != nullptr && (parameters->numExecAffinityParams != 0 || parameters->cigParams != nullptr)) {
      throw device::Failure(device::Status::NotSupported,
                            "a context with an affinity or for graphics is not supported");
    }
    const auto made = std::make_shared<Context>(device_of(device), flags);
    *handle = Handles<Context>::add<CUcontext>(made);
    Context::push(*made);
  });
}

WARPSIM_API CUresult cuCtxDestroy(CUcontext handle) {
  return call([&] {
    require(handle != nullptr);
    context_of(handle)->destroy();
  });
}

WARPSIM_API CUresult cuCtxDetach(CUcontext handle) { return cuCtxDestroy(handle); }

WARPSIM_API CUresult cuCtxPushCurrent(CUcontext handle) {
  return call([&] { Context::push(*context_of(&argument(handle))); });
}

WARPSIM_API CUresult cuCtxPopCurrent(CUcontext* handle) {
  return call([&] { set_if_wanted(handle, handle_of<CUcontext>(&Context::pop())); });
}

WARPSIM_API CUresult cuCtxSetCurrent(CUcontext handle) {
  return call([&] { Context::set_current(handle != nullptr ? context_of(handle).get() : nullptr); });
}

WARPSIM_API CUresult cuCtxGetCurrent(CUcontext* handle) {
  return call([&] { argument(handle) = handle_of<CUcontext>(Context::current_or_null()); });
}

WARPSIM_API CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

WARPSIM_API CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext handle) {
  return call([&] {
    const auto known = Handles<Context>::find(handle);
    const Context* asked = known ? known.get() : Context::current_or_null();  // even one that a fault has ruined
    require(asked != nullptr, device::Status::InvalidContext);
    argument(device) = asked->device().ordinal();
  });
}

WARPSIM_API CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

WARPSIM_API CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return call([&] { known_or_current(handle).synchronize(); });
}

WARPSIM_API CUresult cuCtxGetFlags(unsigned* flags) {
  return call([&] { argument(flags) = context().flags; });
}

WARPSIM_API CUresult cuCtxSetFlags(unsigned flags) {
  return call([&] {
    require((flags & ~CU_CTX_FLAGS_MASK) == 0);
    context().flags = flags;
  });
}

WARPSIM_API CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  return call([&] { argument(id) = given_or_current(handle).id(); });
}

WARPSIM_API CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  return call([&] {
    given_or_current(handle);
    argument(version) = kApiVersion;
  });
}

WARPSIM_API CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return call([&] { argument(value) = context().limit(limit_of(limit)); });
}

WARPSIM_API CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return call([&] { context().set_limit(limit_of(limit), value); });
}

WARPSIM_API CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return call([&] { argument(preference) = static_cast<CUfunc_cache>(context().cache_preference.load()); });
}

WARPSIM_API CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return call([&] {
    require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
    context().cache_preference = preference;
  });
}

WARPSIM_API CUresult cuCtxGetSharedMemConfig(CUsharedconfig* preference) {
  return call([&] { argument(preference) = static_cast<CUsharedconfig>(context().shared_bank_preference.load()); });
}

/// No card here has banks of another size.
WARPSIM_API CUresult cuCtxSetSharedMemConfig(CUsharedconfig preference) {
  return call([&] {
    context();
    require(preference <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
  });
}

WARPSIM_API CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    context();
    set_if_wanted(least, device::kLeastPriority);
    set_if_wanted(greatest, device::kGreatestPriority);
  });
}

/// No line of the simulated cache ever persists.
WARPSIM_API CUresult cuCtxResetPersistingL2Cache() {
  return call([] { context(); });
}

WARPSIM_API CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return call([&] {
    require(flags == 0);
    context().enable_peer_access(*context_of(peer));
  });
}

WARPSIM_API CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return call([&] { context().disable_peer_access(*context_of(peer)); });
}
