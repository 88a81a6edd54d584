#include <algorithm>

#include "api/graphs/handles.hpp"
#include "device/graph/capture.hpp"

// The first versions of these are defined here too.
#undef cuStreamBeginCapture
#undef cuStreamGetCaptureInfo
#undef cuStreamUpdateCaptureDependencies

using namespace warpsim;
using namespace warpsim::api::graphs;
using api::set_if_wanted;
using api::driver::stream_of;
using device::GraphCapture;
using device::require;
using device::Status;

namespace {

device::CaptureMode to_mode(CUstreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  return static_cast<device::CaptureMode>(mode);
}

}  // namespace

WARPSIM_API CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  return call([&] { GraphCapture::begin(*stream_of(stream), to_mode(mode), nullptr, {}); });
}

WARPSIM_API CUresult cuStreamBeginCapture(CUstream stream) {
  return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

WARPSIM_API CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after,
                                                 const CUgraphEdgeData* data, size_t count, CUstreamCaptureMode mode) {
  return call(
      [&] { GraphCapture::begin(*stream_of(stream), to_mode(mode), graph_of(graph), edges_from(after, data, count)); });
}

WARPSIM_API CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return call([&] {
    set_if_wanted(graph, nullptr);
    set_if_wanted(graph, handle_of(GraphCapture::end(*stream_of(stream))));
  });
}

WARPSIM_API CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return call(
      [&] { *mode = static_cast<CUstreamCaptureMode>(device::exchange_capture_mode(to_mode(argument(mode)))); });
}

WARPSIM_API CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                               CUgraph* graph, const CUgraphNode** after, const CUgraphEdgeData** data,
                                               size_t* count) {
  return call([&] {
    const auto stream = stream_of(handle);
    require(!stream->touches_capture(), Status::StreamCaptureImplicit);
    const auto capture = GraphCapture::of(*stream);
    argument(status) = !capture                 ? CU_STREAM_CAPTURE_STATUS_NONE
                       : capture->invalidated() ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;

    const GraphCapture::Front& front = capture->front_of(*stream);
    require_no_edge_data(after == nullptr || data != nullptr ||
                         std::ranges::all_of(front.edge_data, [](std::uint64_t each) { return each == 0; }));
    for (device::Node* node : front.nodes) handle_of(node);
    set_if_wanted(id, capture->id());
    set_if_wanted(graph, handle_of(capture->graph()));
    set_if_wanted(after, reinterpret_cast<const CUgraphNode*>(front.nodes.data()));
    set_if_wanted(data, reinterpret_cast<const CUgraphEdgeData*>(front.edge_data.data()));
    set_if_wanted(count, front.nodes.size());
  });
}

WARPSIM_API CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                               CUgraph* graph, const CUgraphNode** after, size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}

WARPSIM_API CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return cuStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

WARPSIM_API CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return cuStreamGetCaptureInfo(stream, status, nullptr);
}

WARPSIM_API CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode* after,
                                                          const CUgraphEdgeData* data, size_t count, unsigned flags) {
  return call([&] {
    require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    const auto stream = stream_of(handle);
    const auto capture = GraphCapture::of(*stream);
    require(capture != nullptr, Status::IllegalState);
    capture->extend_front(*stream, edges_from(after, data, count), flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  });
}

WARPSIM_API CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* after, size_t count,
                                                       unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, after, nullptr, count, flags);
}
