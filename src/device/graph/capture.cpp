#include "device/graph/capture.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "device/event.hpp"
#include "device/graph/memory.hpp"
#include "device/handles.hpp"

namespace warpsim::device {
namespace {

thread_local CaptureMode thread_mode = CaptureMode::Global;

std::uint64_t next_capture_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

CaptureMode exchange_capture_mode(CaptureMode mode) { return std::exchange(thread_mode, mode); }

void GraphCapture::Front::include(Edge edge) {
  if (std::ranges::count(nodes, edge.from) != 0) return;
  nodes.push_back(edge.from);
  edge_data.push_back(edge.data);
}

GraphCapture::GraphCapture(Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph)
    : id_(next_capture_id()), origin_(&origin), mode_(mode), graph_(std::move(graph)), owns_graph_(graph_ == nullptr) {
  if (owns_graph_) graph_ = std::make_shared<Graph>();
}

void GraphCapture::begin(Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                         std::span<const Edge> dependencies) {
  require(stream.kind() != Stream::Kind::Legacy, Status::StreamCaptureUnsupported);
  require(stream.capture() == nullptr && !(graph && graph->is_being_captured), Status::IllegalState);
  const auto capture = std::make_shared<GraphCapture>(stream, mode, std::move(graph));
  capture->extend_front(stream, dependencies, true);
  Handles<Graph>::add(capture->graph_);
  capture->graph_->is_being_captured = true;
  stream.set_capture(capture);
}

std::shared_ptr<Graph> GraphCapture::end(Stream& stream) {
  const auto capture = of(stream);
  require(capture != nullptr, Status::IllegalState);
  if (capture->origin_ != &stream) capture->spoil(Status::StreamCaptureUnmatched);

  const std::scoped_lock lock(capture->mutex_);
  Status status = Status::Success;
  if (capture->mode_ != CaptureMode::Relaxed && capture->thread_ != std::this_thread::get_id()) {
    status = Status::StreamCaptureWrongThread;
  } else if (capture->invalidated_) {
    status = Status::StreamCaptureInvalidated;
  } else if (!capture->all_joined()) {
    status = Status::StreamCaptureUnjoined;
  }

  capture->ended_ = true;
  for (const auto& [member, front] : std::exchange(capture->fronts_, {})) member->set_capture(nullptr);
  auto graph = std::exchange(capture->graph_, nullptr);  // events may hold on to the capture
  graph->is_being_captured = false;
  if (status != Status::Success && capture->owns_graph_) Graph::destroy(graph.get());
  require(status == Status::Success, status);
  return graph;
}

std::shared_ptr<GraphCapture> GraphCapture::of(const Stream& stream) {
  return std::static_pointer_cast<GraphCapture>(stream.capture());
}

const GraphCapture::Front& GraphCapture::front_of(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  return front(stream);
}

void GraphCapture::extend_front(Stream& stream, std::span<const Edge> dependencies, bool replace) {
  const std::scoped_lock lock(mutex_);
  require(!invalidated_ && !ended_, Status::StreamCaptureInvalidated);
  for (const Edge& edge : dependencies) require(edge.from->graph == graph_.get());
  Front& extended = front(stream);
  if (replace) extended = {};
  for (const Edge& edge : dependencies) extended.include(edge);
}

void GraphCapture::add(Stream& stream, Work work) {
  const std::scoped_lock lock(mutex_);
  require(!invalidated_ && !ended_, Status::StreamCaptureInvalidated);
  if (const auto* wait = std::get_if<WaitEvent>(&work); wait && !wait->external) {
    wait_for(stream, *wait->event);
  } else if (const auto* record = std::get_if<RecordEvent>(&work); record && !record->external) {
    const std::vector<Node*>& nodes = front(stream).nodes;
    record->event->set_capture_point({shared_from_this(), {nodes.begin(), nodes.end()}});
  } else if (const auto* free = std::get_if<Free>(&work)) {
    auto memory = GraphMemory::at(free->address);
    require(memory != nullptr);
    append(stream, FreeMemory{std::move(memory)});
  } else if (!std::holds_alternative<Nothing>(work)) {
    append(stream, std::move(work));
  }
}

std::uint64_t GraphCapture::allocate(Stream& stream, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  require(!invalidated_ && !ended_, Status::StreamCaptureInvalidated);
  const auto memory = GraphMemory::create(stream.context(), bytes);
  append(stream, AllocateMemory{memory});
  return memory->address();
}

bool GraphCapture::forbids_unsafe_calls() const {
  if (ended_ || thread_mode == CaptureMode::Relaxed || mode_ == CaptureMode::Relaxed) return false;
  return thread_ == std::this_thread::get_id() || (mode_ == CaptureMode::Global && thread_mode == CaptureMode::Global);
}

void GraphCapture::append(Stream& stream, Action action) {
  Front& tips = front(stream);
  std::vector<Edge> edges;
  edges.reserve(tips.nodes.size());
  for (std::size_t index = 0; index < tips.nodes.size(); ++index)
    edges.push_back({tips.nodes[index], tips.edge_data[index]});
  tips = {{&graph_->add(std::move(action), edges)}, {0}};
}

void GraphCapture::wait_for(Stream& stream, const Event& event) {
  const auto point = event.capture_point();
  if (!point) {
    if (event.task()) spoil(Status::StreamCaptureIsolation);
    return;
  }
  if (point->capture.get() != this) {
    require(!point->capture->ended());
    point->capture->invalidate();
    spoil(Status::StreamCaptureMerge);
  }
  if (stream.kind() == Stream::Kind::Legacy) spoil(Status::StreamCaptureImplicit);
  stream.set_capture(shared_from_this());
  Front& tips = front(stream);
  for (void* node : point->nodes) tips.include({static_cast<Node*>(node)});
}

/// Whether the first stream has waited, directly or not, for the last work of every other.
bool GraphCapture::all_joined() {
  std::vector<Node*> pending = front(*origin_).nodes;
  std::set<const Node*> reached;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (!reached.insert(node).second) continue;
    for (const Edge& edge : node->dependencies) pending.push_back(edge.from);
  }
  return std::ranges::all_of(fronts_, [&](const auto& member) {
    return std::ranges::all_of(member.second.nodes, [&](const Node* node) { return reached.contains(node); });
  });
}

void GraphCapture::spoil(Status status) {
  invalidate();
  throw Failure(status);
}

}  // namespace warpsim::device
