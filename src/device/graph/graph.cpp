#include "device/graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "device/handles.hpp"
#include "device/module.hpp"

namespace warpsim::device {
namespace {

struct TypeOf {
  NodeType operator()(const Work& work) const { return std::visit(*this, work); }
  NodeType operator()(const Nothing& /*work*/) const { return NodeType::Empty; }
  NodeType operator()(const Launch& /*work*/) const { return NodeType::Kernel; }
  NodeType operator()(const Copy& /*work*/) const { return NodeType::Copy; }
  NodeType operator()(const Fill& /*work*/) const { return NodeType::Fill; }
  NodeType operator()(const HostCall& /*work*/) const { return NodeType::Host; }
  NodeType operator()(const Sequence& /*work*/) const { return NodeType::Host; }
  NodeType operator()(const Routine& /*work*/) const { return NodeType::Host; }
  NodeType operator()(const RecordEvent& /*work*/) const { return NodeType::RecordEvent; }
  NodeType operator()(const WaitEvent& /*work*/) const { return NodeType::WaitEvent; }
  NodeType operator()(const WriteValue& /*work*/) const { return NodeType::ValueOperation; }
  NodeType operator()(const WaitValue& /*work*/) const { return NodeType::ValueOperation; }
  NodeType operator()(const Free& /*work*/) const { return NodeType::Free; }
  NodeType operator()(const ChildGraph& /*action*/) const { return NodeType::Graph; }
  NodeType operator()(const Conditional& /*action*/) const { return NodeType::Conditional; }
  NodeType operator()(const AllocateMemory& /*action*/) const { return NodeType::Allocate; }
  NodeType operator()(const FreeMemory& /*action*/) const { return NodeType::Free; }
};

template <class T>
void withdraw(const T* handle) {
  if (Handles<T>::find(handle)) Handles<T>::remove(handle);
}

std::uint64_t next_node_id() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Action clone_action(Action action) {
  if (auto* child = std::get_if<ChildGraph>(&action)) child->graph = child->graph->clone();
  if (auto* conditional = std::get_if<Conditional>(&action)) {
    for (auto& body : conditional->bodies) body = body->clone();
  }
  for (const auto& inner : graphs_inside(action)) inner->is_inside_another = true;
  return action;
}

std::string label_of(Node& node) {
  constexpr std::array<std::string_view, 14> kNames{
      "", "copy", "memset",   "host function", "graph",           "empty",      "wait for event", "record event",
      "", "",     "allocate", "free",          "value operation", "conditional"};
  const NodeType type = type_of(node.action);
  if (type != NodeType::Kernel) return std::string(kNames[static_cast<std::size_t>(type)]);
  const Launch& launch = node.work<Launch>();
  return fmt::format("{}\\n{} blocks of {} threads", launch.function->name(), launch.grid.count(),
                     launch.block.count());
}

std::string dot_statements(const Graph& graph) {
  std::string text;
  for (const auto& node : graph.nodes()) {
    text += fmt::format("node{} [label=\"{}\"];\n", node->id, label_of(*node));
    for (const Edge& edge : node->dependencies) text += fmt::format("node{} -> node{};\n", edge.from->id, node->id);
    for (int number = 0; const auto& inner : graphs_inside(node->action)) {
      text += fmt::format("subgraph cluster{0}_{1} {{\nlabel=\"graph {1} of node{0}\";\n{2}}}\n", node->id, number++,
                          dot_statements(*inner));
    }
  }
  return text;
}

}  // namespace

NodeType type_of(const Action& action) { return std::visit(TypeOf{}, action); }

std::span<const std::shared_ptr<Graph>> graphs_inside(const Action& action) {
  if (const auto* child = std::get_if<ChildGraph>(&action)) return {&child->graph, 1};
  if (const auto* conditional = std::get_if<Conditional>(&action)) return conditional->bodies;
  return {};
}

void set_graph_condition(std::uint64_t handle, unsigned value) {
  const auto condition = Handles<Condition>::find(reinterpret_cast<const void*>(handle));
  if (!condition)
    throw Failure(Status::LaunchFailed, "cudaGraphSetConditional was given {:#x}, which is no handle", handle);
  condition->value = value;
}

void Node::replace(Action replacement) {
  Work* fresh = std::get_if<Work>(&replacement);
  require(fresh != nullptr && type_of(replacement) == type_of(action));
  if (auto* launch = std::get_if<Launch>(fresh)) {  // these are attributes of the node, and not parameters
    launch->cluster = work<Launch>().cluster;
    launch->cooperative = work<Launch>().cooperative;
  }
  validate(*fresh);
  action = std::move(replacement);
}

void Graph::destroy(const void* handle) {
  const auto graph = Handles<Graph>::get(handle, Status::InvalidValue);
  require(!graph->is_inside_another);
  require(!graph->is_being_captured, Status::IllegalState);
  graph->withdraw_handles();
}

void Graph::withdraw_handles() const {
  for (const auto& node : nodes_) {
    withdraw(node.get());
    for (const auto& inner : graphs_inside(node->action)) inner->withdraw_handles();
  }
  withdraw(this);
}

std::vector<Node*> Graph::in_order() const {
  std::unordered_map<const Node*, std::size_t> waiting_for;
  std::unordered_map<const Node*, std::vector<Node*>> dependents;
  std::vector<Node*> order;
  for (const auto& node : nodes_) {
    waiting_for[node.get()] = node->dependencies.size();
    for (const Edge& edge : node->dependencies) dependents[edge.from].push_back(node.get());
    if (node->dependencies.empty()) order.push_back(node.get());
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (Node* dependent : dependents[order[next]]) {
      if (--waiting_for[dependent] == 0) order.push_back(dependent);
    }
  }
  require(order.size() == nodes_.size());
  return order;
}

Node& Graph::add(Action action, std::span<const Edge> dependencies) {
  if (const Work* work = std::get_if<Work>(&action)) validate(*work);
  const auto node = std::make_shared<Node>();
  node->graph = this;
  node->id = next_node_id();
  node->action = std::move(action);
  for (const Edge& edge : dependencies) connect(edge, *node);
  for (const auto& inner : graphs_inside(node->action)) inner->is_inside_another = true;
  return *nodes_.emplace_back(node);
}

void Graph::remove(Node& node) {
  require(!is_being_captured, Status::IllegalState);
  require(!has(NodeType::Allocate) && !has(NodeType::Free), Status::NotSupported);
  for (const auto& other : nodes_)
    std::erase_if(other->dependencies, [&](const Edge& edge) { return edge.from == &node; });
  for (const auto& inner : graphs_inside(node.action)) inner->withdraw_handles();
  withdraw(&node);
  nodes_.erase(std::ranges::find(nodes_, &node, &std::shared_ptr<Node>::get));
}

void Graph::connect(Edge edge, Node& to) {
  require(edge.from->graph == this && to.graph == this && edge.from != &to);
  require(std::ranges::count(to.dependencies, edge.from, &Edge::from) == 0);
  to.dependencies.push_back(edge);
}

void Graph::disconnect(const Node& from, Node& to) {
  const auto edge = std::ranges::find(to.dependencies, &from, &Edge::from);
  require(to.graph == this && edge != to.dependencies.end());
  to.dependencies.erase(edge);
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  copy->conditions_ = conditions_;
  copy->user_objects_ = user_objects_;
  std::unordered_map<const Node*, Node*> twin_of;
  for (const auto& node : nodes_) {
    Node& twin = *copy->nodes_.emplace_back(std::make_shared<Node>(*node));
    twin.graph = copy.get();
    twin.id = next_node_id();
    twin.cloned_from = node->id;
    twin.action = clone_action(std::move(twin.action));
    twin_of[node.get()] = &twin;
  }
  for (const auto& twin : copy->nodes_) {
    for (Edge& edge : twin->dependencies) edge.from = twin_of.at(edge.from);
  }
  return copy;
}

Node* Graph::clone_of(const Node& original) const {
  for (const auto& node : nodes_) {
    if (node->cloned_from == original.id) return node.get();
    for (const auto& inner : graphs_inside(node->action)) {
      if (Node* found = inner->clone_of(original)) return found;
    }
  }
  return nullptr;
}

bool Graph::has(NodeType type) const {
  return std::ranges::any_of(nodes_, [&](const auto& node) {
    return type_of(node->action) == type ||
           std::ranges::any_of(graphs_inside(node->action), [&](const auto& inner) { return inner->has(type); });
  });
}

bool Graph::contains(const Graph& other) const {
  return this == &other || std::ranges::any_of(nodes_, [&](const auto& node) {
           return std::ranges::any_of(graphs_inside(node->action),
                                      [&](const auto& inner) { return inner->contains(other); });
         });
}

bool Graph::can_be_cloned() const {
  return !has(NodeType::Allocate) && !has(NodeType::Free) && !has(NodeType::Conditional);
}

std::uint64_t Graph::add_condition(std::optional<unsigned> initial) {
  conditions_.push_back(std::make_shared<Condition>(initial));
  // Kernels hold the handle as a plain number, in graphs that may outlive this one, so it is never withdrawn.
  return Handles<Condition>::add<std::uint64_t>(conditions_.back());
}

void Graph::retain(const std::shared_ptr<UserObject>& object, unsigned count) {
  require(count != 0 && count <= INT_MAX);
  user_objects_[object] += count;
}

void Graph::release(const std::shared_ptr<UserObject>& object, unsigned count) {
  const auto held = user_objects_.find(object);
  require(count != 0 && held != user_objects_.end() && count <= held->second);
  held->second -= count;
  if (held->second == 0) user_objects_.erase(held);
}

std::string Graph::to_dot() const { return "digraph dot {\nnode [shape=box];\n" + dot_statements(*this) + "}\n"; }

}  // namespace warpsim::device
