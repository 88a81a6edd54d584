#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "device/graph/graph.hpp"

namespace warpsim::device {

/// Why a graph cannot stand in for the one that an Executable was made from.
struct Mismatch {
  /// Numbered as in both APIs.
  enum class Kind : std::uint8_t { Topology = 2, NodeType = 3, Parameters = 5 };

  Kind kind = Kind::Topology;
  Node* node = nullptr;  ///< Of the new graph, as is `from`.
  Node* from = nullptr;
};

/// A graph made ready to launch: a copy of its own, which later changes to the original do not reach.
class Executable {
 public:
  // As in both APIs.
  static constexpr std::uint64_t kAutoFreeOnLaunch = 1;
  static constexpr std::uint64_t kUpload = 2;
  static constexpr std::uint64_t kDeviceLaunch = 4;
  static constexpr std::uint64_t kUseNodePriority = 8;

  Executable(const Graph& graph, std::uint64_t flags);

  std::uint64_t flags() const { return flags_ & ~kUpload; }

  /// Nodes run as soon as their edges allow, after the stream's earlier work and this Executable's last launch.
  void launch(Stream& stream);

  // Changes reach only later launches. A node is named by the original's.
  void replace(const Node& original, Action action);
  bool enabled(const Node& original) const;
  void set_enabled(const Node& original, bool enabled);
  /// Takes over every node's parameters, or changes nothing.
  std::optional<Mismatch> update(const Graph& graph);

 private:
  Node& node_for(const Node& original) const;
  Node& switchable_node_for(const Node& original) const;

  mutable std::mutex mutex_;
  std::shared_ptr<Graph> graph_;
  std::uint64_t flags_;
  TaskPtr last_launch_;
};

}  // namespace warpsim::device
