// Streams and events.

#include <bit>

#include "api/runtime/call.hpp"
#include "device/context.hpp"
#include "device/event.hpp"
#include "device/handles.hpp"
#include "device/system.hpp"

using namespace warpsim;
using namespace warpsim::api::runtime;
using device::Stream;
using Events = device::Handles<device::Event>;

namespace {

/// For a query: NotReady is an answer, which programs ask for in tight loops, and not a failure.
cudaError_t ask(const auto& is_done) {
  bool done = false;
  const cudaError_t error = call([&] { done = is_done(); });
  return error == cudaSuccess && !done ? cudaErrorNotReady : error;
}

void require_stream_attribute(cudaStreamAttrID attribute) {
  device::require(attribute == cudaStreamAttributeAccessPolicyWindow ||
                  attribute == cudaStreamAttributeSynchronizationPolicy || attribute == cudaStreamAttributePriority ||
                  attribute == cudaStreamAttributeMemSyncDomainMap || attribute == cudaStreamAttributeMemSyncDomain);
}

}  // namespace

WARPSIM_API cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&] {
    device::require(stream && flags <= cudaStreamNonBlocking);
    const auto kind = flags == cudaStreamNonBlocking ? Stream::Kind::NonBlocking : Stream::Kind::Blocking;
    *stream = reinterpret_cast<cudaStream_t>(Stream::create(context(), kind, priority).get());
  });
}

WARPSIM_API cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, device::kLeastPriority);
}

WARPSIM_API cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

WARPSIM_API cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] {
    context();
    Stream::destroy(stream);
  });
}

WARPSIM_API cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    context();
    set_if_wanted(least, device::kLeastPriority);
    set_if_wanted(greatest, device::kGreatestPriority);
  });
}

WARPSIM_API cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&] { argument(priority) = stream_of(stream)->priority(); });
}

WARPSIM_API cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&] {
    argument(flags) =
        stream_of(stream)->kind() == Stream::Kind::NonBlocking ? cudaStreamNonBlocking : cudaStreamDefault;
  });
}

WARPSIM_API cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call([&] { argument(id) = stream_of(stream)->id(); });
}

WARPSIM_API cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* ordinal) {
  return call([&] { argument(ordinal) = stream_of(stream)->context().device().ordinal(); });
}

WARPSIM_API cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                               cudaStreamAttrValue* value) {
  return call([&] {
    require_stream_attribute(attribute);
    argument(value) = std::bit_cast<cudaStreamAttrValue>(stream_of(stream)->attribute(attribute));
    if (attribute == cudaStreamAttributePriority) value->priority = stream_of(stream)->priority();
  });
}

WARPSIM_API cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                               const cudaStreamAttrValue* value) {
  return call([&] {
    require_stream_attribute(attribute);
    stream_of(stream)->set_attribute(attribute, std::bit_cast<Stream::Attribute>(argument(value)));
  });
}

WARPSIM_API cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call([&] { stream_of(to)->copy_attributes(*stream_of(from)); });
}

WARPSIM_API cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { stream_of(stream)->synchronize(); });
}

WARPSIM_API cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return ask([&] { return stream_of(stream)->query(); });
}

WARPSIM_API cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&] {
    device::require(flags <= cudaEventWaitExternal);
    stream_of(stream)->submit(device::WaitEvent{Events::get(event), flags == cudaEventWaitExternal});
  });
}

WARPSIM_API cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                              unsigned flags) {
  return call([&] {
    device::require(callback && flags == 0);
    stream_of(stream)->refuse_if_captured();
    const auto notify = [=](device::Status status) { callback(stream, static_cast<cudaError_t>(status), data); };
    stream_of(stream)->submit(device::HostCall{.function = notify, .even_after_error = true});
  });
}

WARPSIM_API cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&] {
    device::require(function != nullptr);
    stream_of(stream)->submit(device::HostCall{device::HostFunction{function, data}});
  });
}

WARPSIM_API cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] {
    context();
    device::require(event != nullptr);
    *event = Events::add<cudaEvent_t>(std::make_shared<device::Event>(flags));
  });
}

WARPSIM_API cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

WARPSIM_API cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] {
    context();
    Events::remove(event);
  });
}

WARPSIM_API cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call([&] {
    device::require(flags <= cudaEventRecordExternal);
    stream_of(stream)->submit(device::RecordEvent{Events::get(event), flags == cudaEventRecordExternal});
  });
}

WARPSIM_API cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

WARPSIM_API cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    context();
    Events::get(event)->synchronize();
  });
}

WARPSIM_API cudaError_t cudaEventQuery(cudaEvent_t event) {
  return ask([&] {
    context();
    return Events::get(event)->query();
  });
}

WARPSIM_API cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    context();
    argument(milliseconds) = device::Event::milliseconds_between(*Events::get(start), *Events::get(end));
  });
}

WARPSIM_API cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

WARPSIM_API cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return call([&] { argument(handle) = std::bit_cast<cudaIpcEventHandle_t>(Events::get(event)->export_handle()); });
}

WARPSIM_API cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return call([&] {
    context();
    argument(event) =
        Events::add<cudaEvent_t>(std::make_shared<device::Event>(std::bit_cast<device::IpcHandle>(handle)));
  });
}
