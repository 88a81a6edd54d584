#pragma once

// A graph is a description of work, which nothing runs: see Executable. Like CUDA's, it is not safe for two threads.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "device/graph/condition.hpp"
#include "device/stream.hpp"
#include "device/work.hpp"

namespace warpsim::device {

class Graph;
class GraphMemory;
class UserObject;
struct Node;

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};

struct Conditional {
  enum class Kind : std::uint8_t { If, While, Switch };  ///< Numbered as in both APIs.

  Kind kind = Kind::If;
  std::shared_ptr<Condition> condition;
  std::vector<std::shared_ptr<Graph>> bodies;
};

struct AllocateMemory {
  std::shared_ptr<GraphMemory> memory;
};

struct FreeMemory {
  std::shared_ptr<GraphMemory> memory;
};

/// What a node does.
using Action = std::variant<Work, ChildGraph, Conditional, AllocateMemory, FreeMemory>;

/// Numbered as in both APIs.
enum class NodeType : std::uint8_t {
  Kernel,
  Copy,
  Fill,
  Host,
  Graph,
  Empty,
  WaitEvent,
  RecordEvent,
  Allocate = 10,
  Free,
  ValueOperation,
  Conditional,
};

NodeType type_of(const Action& action);

/// The graphs that a child or conditional node holds.
std::span<const std::shared_ptr<Graph>> graphs_inside(const Action& action);

struct Edge {
  Node* from = nullptr;
  /// The API's own eight bytes. They only let a kernel start early, which it is never obliged to do.
  std::uint64_t data = 0;
};

struct Node : std::enable_shared_from_this<Node> {
  Graph* graph = nullptr;
  std::uint64_t id = 0;
  std::uint64_t cloned_from = 0;
  Action action;
  std::vector<Edge> dependencies;
  bool enabled = true;
  std::map<int, Stream::Attribute> attributes;  ///< Of a kernel: hints, kept for the program to read back.

  // What pointers that the program has been given point into.
  std::vector<void*> argument_pointers;
  std::vector<void*> body_handles;

  /// Throws InvalidValue unless the node does this kind of work.
  template <class Kind>
  Kind& work() {
    Kind* found = std::get_if<Kind>(std::get_if<Work>(&action));
    require(found != nullptr);
    return *found;
  }

  /// The new action must be of the same type, and one that can be changed.
  void replace(Action replacement);
};

class Graph {
 public:
  /// Ends the handles of the graph and of all that it holds.
  static void destroy(const void* handle);

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  /// In the order in which they were added.
  const std::vector<std::shared_ptr<Node>>& nodes() const { return nodes_; }
  /// Each after those that it depends on. Throws InvalidValue if there is a cycle.
  std::vector<Node*> in_order() const;

  Node& add(Action action, std::span<const Edge> dependencies);
  void remove(Node& node);
  void connect(Edge edge, Node& to);
  void disconnect(const Node& from, Node& to);

  /// With clones of the graphs inside it. Memory, conditions and user objects are shared.
  std::shared_ptr<Graph> clone() const;
  /// Looks in the graphs inside it too. Null if there is none.
  Node* clone_of(const Node& original) const;

  /// Whether it, or a graph inside it, has such a node.
  bool has(NodeType type) const;
  /// Whether `other` is this graph, or one inside it.
  bool contains(const Graph& other) const;
  /// Memory nodes and conditional nodes tie a graph to its one place.
  bool can_be_cloned() const;

  /// Gives the condition's handle.
  std::uint64_t add_condition(std::optional<unsigned> initial);
  const std::vector<std::shared_ptr<Condition>>& conditions() const { return conditions_; }

  void retain(const std::shared_ptr<UserObject>& object, unsigned count);
  void release(const std::shared_ptr<UserObject>& object, unsigned count);
  const std::map<std::shared_ptr<UserObject>, std::uint64_t>& user_objects() const { return user_objects_; }

  /// In Graphviz's language.
  std::string to_dot() const;

  bool is_inside_another = false;
  bool is_being_captured = false;

 private:
  void withdraw_handles() const;

  std::vector<std::shared_ptr<Node>> nodes_;
  std::vector<std::shared_ptr<Condition>> conditions_;
  std::map<std::shared_ptr<UserObject>, std::uint64_t> user_objects_;
};

}  // namespace warpsim::device
