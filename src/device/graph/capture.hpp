#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "device/graph/graph.hpp"
#include "device/stream.hpp"

namespace warpsim::device {

/// Which threads' unsafe calls, such as cudaMalloc, a capture forbids. Numbered as in both APIs.
enum class CaptureMode : std::uint8_t { Global, ThreadLocal, Relaxed };

/// Sets the calling thread's mode, and gives the one that it had.
CaptureMode exchange_capture_mode(CaptureMode mode);

/// Turns what is submitted to a stream into nodes. Another stream joins by waiting for an event recorded in it.
class GraphCapture : public Capture, public std::enable_shared_from_this<GraphCapture> {
 public:
  /// Where a stream has got to: its next node will follow these, which the two APIs take as parallel arrays.
  struct Front {
    std::vector<Node*> nodes;
    std::vector<std::uint64_t> edge_data;

    void include(Edge edge);
  };

  /// Captures into `graph`, or into a new one if it is null.
  static void begin(Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph, std::span<const Edge> dependencies);
  /// Releases every stream, also when it throws because the capture was spoilt.
  static std::shared_ptr<Graph> end(Stream& stream);
  static std::shared_ptr<GraphCapture> of(const Stream& stream);

  GraphCapture(Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph);

  std::uint64_t id() const { return id_; }
  const std::shared_ptr<Graph>& graph() const { return graph_; }
  bool invalidated() const { return invalidated_; }

  /// It stays as it is until the stream's next work.
  const Front& front_of(Stream& stream);
  void extend_front(Stream& stream, std::span<const Edge> dependencies, bool replace);

  void add(Stream& stream, Work work) override;
  std::uint64_t allocate(Stream& stream, std::uint64_t bytes) override;
  void invalidate() override { invalidated_ = true; }
  bool forbids_unsafe_calls() const override;
  bool ended() const override { return ended_; }

 private:
  Front& front(Stream& stream) { return fronts_[stream.shared_from_this()]; }
  void append(Stream& stream, Action action);
  void wait_for(Stream& stream, const Event& event);
  bool all_joined();
  [[noreturn]] void spoil(Status status);

  std::uint64_t id_;
  Stream* origin_;
  CaptureMode mode_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::shared_ptr<Graph> graph_;
  bool owns_graph_;
  std::atomic<bool> invalidated_ = false;
  std::atomic<bool> ended_ = false;

  std::mutex mutex_;
  std::map<std::shared_ptr<Stream>, Front> fronts_;
};

}  // namespace warpsim::device
