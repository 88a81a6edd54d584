// Streams and events.
#include <bit>
#include <span>

#include "api/driver/conversions.hpp"
#include "device/context.hpp"
#include "device/event.hpp"
#include "device/handles.hpp"
#include "device/system.hpp"

using namespace warpsim;
using namespace warpsim::api::driver;
using device::Event;
using device::Handles;
using device::require;
using device::Status;
using device::Stream;

namespace {

device::WaitValue to_wait(CUdeviceptr address, std::uint64_t value, unsigned bytes, unsigned flags) {
  const unsigned until = flags & ~CU_STREAM_WAIT_VALUE_FLUSH;
  require(until <= CU_STREAM_WAIT_VALUE_NOR);
  return {address, value, bytes, static_cast<device::WaitValue::Until>(until)};
}

}  // namespace

device::Work warpsim::api::driver::to_work(const CUstreamBatchMemOpParams& operation) {
  const auto& wait = operation.waitValue;
  const auto& write = operation.writeValue;
  switch (operation.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return to_wait(wait.address, wait.value, 4, wait.flags);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return to_wait(wait.address, wait.value64, 8, wait.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return device::WriteValue{write.address, write.value, 4};
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return device::WriteValue{write.address, write.value64, 8};
    case CU_STREAM_MEM_OP_BARRIER:
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
      return device::Nothing{};
    default:
      throw device::Failure(Status::InvalidValue);
  }
}

WARPSIM_API CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return call([&] {
    require(stream != nullptr && flags <= CU_STREAM_NON_BLOCKING);
    const Stream::Kind kind = flags == CU_STREAM_NON_BLOCKING ? Stream::Kind::NonBlocking : Stream::Kind::Blocking;
    *stream = handle_of<CUstream>(Stream::create(context(), kind, priority).get());
  });
}

WARPSIM_API CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, device::kLeastPriority);
}

WARPSIM_API CUresult cuStreamDestroy(CUstream stream) {
  return call([&] { Stream::destroy(stream); });
}

WARPSIM_API CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] { stream_of(stream)->synchronize(); });
}

WARPSIM_API CUresult cuStreamQuery(CUstream stream) {
  return call([&] { require(stream_of(stream)->query(), Status::NotReady); });
}

WARPSIM_API CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return call([&] { argument(priority) = stream_of(stream)->priority(); });
}

WARPSIM_API CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return call([&] {
    argument(flags) =
        stream_of(stream)->kind() == Stream::Kind::NonBlocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
  });
}

WARPSIM_API CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return call([&] { argument(id) = stream_of(stream)->id(); });
}

WARPSIM_API CUresult cuStreamGetDevice(CUstream stream, CUdevice* device) {
  return call([&] { argument(device) = stream_of(stream)->context().device().ordinal(); });
}

WARPSIM_API CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* handle, CUgreenCtx* green) {
  return call([&] {
    set_if_wanted(handle, handle_of<CUcontext>(&stream_of(stream)->context()));
    set_if_wanted(green, nullptr);
  });
}

WARPSIM_API CUresult cuStreamGetCtx(CUstream stream, CUcontext* handle) {
  return handle != nullptr ? cuStreamGetCtx_v2(stream, handle, nullptr) : CUDA_ERROR_INVALID_VALUE;
}

WARPSIM_API CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return call([&] { argument(value) = std::bit_cast<CUstreamAttrValue>(stream_of(stream)->attribute(attribute)); });
}

WARPSIM_API CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue* value) {
  return call([&] { stream_of(stream)->set_attribute(attribute, std::bit_cast<Stream::Attribute>(argument(value))); });
}

WARPSIM_API CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return call([&] { stream_of(to)->copy_attributes(*stream_of(from)); });
}

WARPSIM_API CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data, unsigned flags) {
  return call([&] {
    require(callback != nullptr && flags == 0);
    const auto notify = [=](Status error) { callback(stream, static_cast<CUresult>(error), data); };
    stream_of(stream)->refuse_if_captured();
    stream_of(stream)->submit(device::HostCall{.function = notify, .even_after_error = true});
  });
}

WARPSIM_API CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call([&] {
    require(flags <= CU_EVENT_WAIT_EXTERNAL);
    stream_of(stream)->submit(device::WaitEvent{Handles<Event>::get(event), flags == CU_EVENT_WAIT_EXTERNAL});
  });
}

WARPSIM_API CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return call([&] { stream_of(stream)->submit(to_wait(address, value, sizeof value, flags)); });
}

WARPSIM_API CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags) {
  return call([&] { stream_of(stream)->submit(to_wait(address, value, sizeof value, flags)); });
}

WARPSIM_API CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned /*flags*/) {
  return call([&] { stream_of(stream)->submit(device::WriteValue{address, value, sizeof value}); });
}

WARPSIM_API CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned /*flags*/) {
  return call([&] { stream_of(stream)->submit(device::WriteValue{address, value, sizeof value}); });
}

WARPSIM_API CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* operations,
                                        unsigned flags) {
  return call([&] {
    require(flags == 0);
    for (const auto& operation : std::span(&argument(operations), count)) stream_of(stream)->submit(to_work(operation));
  });
}

WARPSIM_API CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call([&] {
    context();
    require(event != nullptr);
    *event = Handles<Event>::add<CUevent>(std::make_shared<Event>(flags));
  });
}

WARPSIM_API CUresult cuEventDestroy(CUevent event) {
  return call([&] { Handles<Event>::remove(event); });
}

WARPSIM_API CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return call([&] {
    require(flags <= CU_EVENT_RECORD_EXTERNAL);
    stream_of(stream)->submit(device::RecordEvent{Handles<Event>::get(event), flags == CU_EVENT_RECORD_EXTERNAL});
  });
}

WARPSIM_API CUresult cuEventRecord(CUevent event, CUstream stream) { return cuEventRecordWithFlags(event, stream, 0); }

WARPSIM_API CUresult cuEventSynchronize(CUevent event) {
  return call([&] { Handles<Event>::get(event)->synchronize(); });
}

WARPSIM_API CUresult cuEventQuery(CUevent event) {
  return call([&] { require(Handles<Event>::get(event)->query(), Status::NotReady); });
}

WARPSIM_API CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call([&] {
    argument(milliseconds) = Event::milliseconds_between(*Handles<Event>::get(start), *Handles<Event>::get(end));
  });
}

WARPSIM_API CUresult cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  return call([&] { argument(handle) = std::bit_cast<CUipcEventHandle>(Handles<Event>::get(event)->export_handle()); });
}

WARPSIM_API CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  return call([&] {
    context();
    require(event != nullptr);
    *event = Handles<Event>::add<CUevent>(std::make_shared<Event>(std::bit_cast<device::IpcHandle>(handle)));
  });
}
