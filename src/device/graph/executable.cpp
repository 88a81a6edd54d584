#include "device/graph/executable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "device/graph/capture.hpp"
#include "device/graph/memory.hpp"

namespace warpsim::device {
namespace {

void each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit) {
  visit(graph);
  for (const auto& node : graph.nodes()) {
    for (const auto& inner : graphs_inside(node->action)) each_graph(*inner, visit);
  }
}

void each_node_in_order(const Graph& graph, const std::function<void(const Node&)>& visit) {
  for (const Node* node : graph.in_order()) {
    visit(*node);
    for (const auto& inner : graphs_inside(node->action)) each_node_in_order(*inner, visit);
  }
}

/// A body runs on the card, with no help from the host.
void require_valid_body(const Graph& body) {
  for (const NodeType type :
       {NodeType::Host, NodeType::WaitEvent, NodeType::RecordEvent, NodeType::Allocate, NodeType::Free}) {
    require(!body.has(type));
  }
}

Work work_of(const Node& node);

/// The graph's nodes one after another, as they are now.
Sequence sequence_of(const Graph& graph) {
  std::vector<Work> works;
  for (const Node* node : graph.in_order()) works.push_back(work_of(*node));
  return {[works = std::move(works)](Performer& performer) {
    for (const Work& work : works) performer.perform(work);
  }};
}

Sequence sequence_of(const Conditional& conditional) {
  std::vector<Sequence> bodies;
  bodies.reserve(conditional.bodies.size());
  for (const auto& body : conditional.bodies) bodies.push_back(sequence_of(*body));
  return {
      [kind = conditional.kind, condition = conditional.condition, bodies = std::move(bodies)](Performer& performer) {
        if (kind == Conditional::Kind::While) {
          while (condition->value != 0) bodies[0].body(performer);
          return;
        }
        const unsigned value = condition->value;
        const std::size_t chosen = kind == Conditional::Kind::Switch ? value : value != 0 ? 0 : 1;
        if (chosen < bodies.size()) bodies[chosen].body(performer);
      }};
}

Work work_of(const Node& node) {
  if (const auto* work = std::get_if<Work>(&node.action); work && node.enabled) return *work;
  if (const auto* child = std::get_if<ChildGraph>(&node.action)) return sequence_of(*child->graph);
  if (const auto* conditional = std::get_if<Conditional>(&node.action)) return sequence_of(*conditional);
  return Nothing{};
}

/// Gives the tasks that the graph ends in.
std::vector<TaskPtr> submit_nodes(const Graph& graph, Stream& stream, const std::vector<TaskPtr>& start) {
  std::unordered_map<const Node*, std::size_t> number_of;
  for (const auto& node : graph.nodes()) number_of.emplace(node.get(), number_of.size());
  std::vector<std::vector<TaskPtr>> ends(graph.nodes().size());
  std::vector<bool> followed(graph.nodes().size());

  for (const Node* node : graph.in_order()) {
    std::vector<TaskPtr> after = node->dependencies.empty() ? start : std::vector<TaskPtr>{};
    for (const Edge& edge : node->dependencies) {
      const std::size_t from = number_of.at(edge.from);
      after.insert(after.end(), ends[from].begin(), ends[from].end());
      followed[from] = true;
    }
    const std::size_t number = number_of.at(node);
    const std::string name = fmt::format("node {} of a graph", number);
    if (const auto* child = std::get_if<ChildGraph>(&node->action)) {
      ends[number] = submit_nodes(*child->graph, stream, {stream.branch(Nothing{}, after, name)});
    } else {
      ends[number] = {stream.branch(work_of(*node), after, name)};
    }
  }

  std::vector<TaskPtr> leaves = ends.empty() ? start : std::vector<TaskPtr>{};
  for (std::size_t number = 0; number < ends.size(); ++number) {
    if (!followed[number]) leaves.insert(leaves.end(), ends[number].begin(), ends[number].end());
  }
  return leaves;
}

Work reset_conditions(const Graph& graph) {
  std::vector<std::shared_ptr<Condition>> conditions;
  each_graph(graph, [&](const Graph& each) { std::ranges::copy(each.conditions(), std::back_inserter(conditions)); });
  if (conditions.empty()) return Nothing{};
  return Sequence{[conditions](Performer& /*performer*/) {
    for (const auto& condition : conditions) condition->value = condition->initial.value_or(0);
  }};
}

/// Work that holds the graph's memory and user objects until its turn comes, whatever the program destroys meanwhile.
Work hold_resources(const Graph& graph) {
  std::vector<std::shared_ptr<void>> held;
  each_graph(graph, [&](const Graph& each) {
    for (const auto& [object, count] : each.user_objects()) held.emplace_back(object);
    for (const auto& node : each.nodes()) {
      if (const auto* allocate = std::get_if<AllocateMemory>(&node->action)) held.emplace_back(allocate->memory);
      if (const auto* free = std::get_if<FreeMemory>(&node->action)) held.emplace_back(free->memory);
    }
  });
  if (held.empty()) return Nothing{};
  return Sequence{
      [held = std::make_shared<decltype(held)>(std::move(held))](Performer& /*performer*/) { held->clear(); }};
}

void allocate_and_free(const Graph& graph, bool auto_free) {
  if (!graph.has(NodeType::Allocate) && !graph.has(NodeType::Free)) return;
  std::set<const GraphMemory*> allocated;
  each_node_in_order(graph, [&](const Node& node) {
    if (const auto* allocate = std::get_if<AllocateMemory>(&node.action)) {
      require(auto_free || !allocate->memory->live());
      allocated.insert(allocate->memory.get());
    } else if (const auto* free = std::get_if<FreeMemory>(&node.action)) {
      require(allocated.contains(free->memory.get()) || free->memory->live());
    }
  });
  each_node_in_order(graph, [](const Node& node) {
    if (const auto* allocate = std::get_if<AllocateMemory>(&node.action)) allocate->memory->set_live(true);
    if (const auto* free = std::get_if<FreeMemory>(&node.action)) free->memory->set_live(false);
  });
}

/// Nodes pair up in the order in which they were added.
std::optional<Mismatch> find_mismatch(const Graph& old, const Graph& fresh) {
  if (old.nodes().size() != fresh.nodes().size()) return Mismatch{};
  std::unordered_map<const Node*, const Node*> partner;
  for (std::size_t index = 0; index < old.nodes().size(); ++index)
    partner[old.nodes()[index].get()] = fresh.nodes()[index].get();

  for (std::size_t index = 0; index < old.nodes().size(); ++index) {
    const Node& before = *old.nodes()[index];
    Node* after = fresh.nodes()[index].get();
    if (before.dependencies.size() != after->dependencies.size()) return Mismatch{Mismatch::Kind::Topology, after};
    for (std::size_t edge = 0; edge < before.dependencies.size(); ++edge) {
      Node* from = after->dependencies[edge].from;
      if (partner.at(before.dependencies[edge].from) != from) return Mismatch{Mismatch::Kind::Topology, after, from};
    }
    if (type_of(before.action) != type_of(after->action)) return Mismatch{Mismatch::Kind::NodeType, after};

    const auto old_inside = graphs_inside(before.action);
    const auto fresh_inside = graphs_inside(after->action);
    if (old_inside.size() != fresh_inside.size()) return Mismatch{Mismatch::Kind::Parameters, after};
    for (std::size_t inner = 0; inner < old_inside.size(); ++inner) {
      if (const auto mismatch = find_mismatch(*old_inside[inner], *fresh_inside[inner])) return mismatch;
    }
  }
  return std::nullopt;
}

/// A clone of `fresh` whose nodes answer to the same originals as those of `old`, and are switched as they are.
std::shared_ptr<Graph> successor(const Graph& old, const Graph& fresh) {
  std::vector<const Node*> before;
  each_graph(old, [&](const Graph& each) {
    for (const auto& node : each.nodes()) before.push_back(node.get());
  });
  auto clone = fresh.clone();
  auto partner = before.begin();
  each_graph(*clone, [&](const Graph& each) {
    for (const auto& node : each.nodes()) {
      node->cloned_from = (*partner)->cloned_from;
      node->enabled = (*partner++)->enabled;
    }
  });
  return clone;
}

}  // namespace

Executable::Executable(const Graph& graph, std::uint64_t flags) : graph_(graph.clone()), flags_(flags) {
  require((flags & ~(kAutoFreeOnLaunch | kUpload | kDeviceLaunch | kUseNodePriority)) == 0);
  if ((flags & kDeviceLaunch) != 0) {
    throw Failure(Status::NotSupported,
                  "graphs that kernels launch (cudaGraphInstantiateFlagDeviceLaunch) are not supported");
  }
  each_node_in_order(*graph_, [](const Node& node) {
    if (type_of(node.action) != NodeType::Conditional) return;
    for (const auto& body : graphs_inside(node.action)) require_valid_body(*body);
  });
}

void Executable::launch(Stream& stream) {
  const std::scoped_lock lock(mutex_);
  if (const auto capture = GraphCapture::of(stream)) {
    capture->invalidate();
    throw Failure(Status::StreamCaptureUnsupported);
  }
  allocate_and_free(*graph_, (flags_ & kAutoFreeOnLaunch) != 0);
  std::vector<TaskPtr> before{stream.submit(Nothing{})};
  if (last_launch_) before.push_back(last_launch_);
  const TaskPtr start = stream.branch(reset_conditions(*graph_), before, "the start of a graph");
  last_launch_ = stream.branch(hold_resources(*graph_), submit_nodes(*graph_, stream, {start}), "the end of a graph");
  stream.join({&last_launch_, 1});
}

Node& Executable::node_for(const Node& original) const {
  Node* node = graph_->clone_of(original);
  require(node != nullptr);
  return *node;
}

Node& Executable::switchable_node_for(const Node& original) const {
  Node& node = node_for(original);
  const NodeType type = type_of(node.action);
  require(type == NodeType::Kernel || type == NodeType::Copy || type == NodeType::Fill);
  return node;
}

void Executable::replace(const Node& original, Action action) {
  const std::scoped_lock lock(mutex_);
  Node& node = node_for(original);
  auto* child = std::get_if<ChildGraph>(&node.action);
  const auto* replacement = std::get_if<ChildGraph>(&action);
  if (child && replacement) {
    require(!find_mismatch(*child->graph, *replacement->graph));
    child->graph = successor(*child->graph, *replacement->graph);
  } else {
    node.replace(std::move(action));
  }
}

bool Executable::enabled(const Node& original) const {
  const std::scoped_lock lock(mutex_);
  return switchable_node_for(original).enabled;
}

void Executable::set_enabled(const Node& original, bool enabled) {
  const std::scoped_lock lock(mutex_);
  switchable_node_for(original).enabled = enabled;
}

std::optional<Mismatch> Executable::update(const Graph& graph) {
  const std::scoped_lock lock(mutex_);
  const auto mismatch = find_mismatch(*graph_, graph);
  if (!mismatch) graph_ = successor(*graph_, graph);
  return mismatch;
}

}  // namespace warpsim::device
