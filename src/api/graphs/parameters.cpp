#include "api/graphs/parameters.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "api/driver/conversions.hpp"
#include "api/graphs/handles.hpp"
#include "device/context.hpp"
#include "device/event.hpp"
#include "device/graph/memory.hpp"
#include "device/module.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"

namespace warpsim::api::graphs {
namespace {

using device::Conditional;
using device::Handles;
using device::require;
using device::Status;

device::Launch to_launch(const CUDA_KERNEL_NODE_PARAMS_v3& kernel) {
  const void* function = kernel.func;
  if (function == nullptr) {
    device::Context& context = kernel.ctx != nullptr ? *driver::context_of(kernel.ctx) : driver::context();
    function = Handles<device::Kernel>::get(kernel.kern, Status::InvalidValue)->function_in(context).get();
  }
  return driver::to_launch(function, {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                           {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ}, kernel.sharedMemBytes,
                           kernel.kernelParams, kernel.extra);
}

device::Fill to_fill(const CUDA_MEMSET_NODE_PARAMS_v2& fill) {
  require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
  require(fill.width != 0 && fill.height != 0);
  return {{fill.dst, fill.pitch}, {fill.width * fill.elementSize, fill.height}, fill.value, fill.elementSize};
}

device::ChildGraph to_child(const CUDA_CHILD_GRAPH_NODE_PARAMS& child) {
  const auto graph = graph_of(child.graph);
  require(!graph->has(device::NodeType::Conditional), Status::NotSupported);
  if (child.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) {
    require(!graph->is_inside_another);
    return {graph};
  }
  require(graph->can_be_cloned(), Status::NotSupported);
  return {graph->clone()};
}

Conditional to_conditional(const CUDA_CONDITIONAL_NODE_PARAMS& given) {
  require(given.type <= CU_GRAPH_COND_TYPE_SWITCH);
  Conditional conditional{static_cast<Conditional::Kind>(given.type),
                          Handles<device::Condition>::get(reinterpret_cast<void*>(given.handle), Status::InvalidValue)};
  constexpr std::array kMostBodies{2U, 1U, 1U << 20};  // by kind
  require(given.size != 0 && given.size <= kMostBodies[given.type] && !conditional.condition->has_node);
  conditional.bodies.resize(given.size);
  std::ranges::generate(conditional.bodies, [] { return std::make_shared<device::Graph>(); });
  return conditional;
}

device::AllocateMemory to_allocation(const CUDA_MEM_ALLOC_NODE_PARAMS_v2& given) {
  const CUmemLocation& location = given.poolProps.location;
  require(given.poolProps.allocType == CU_MEM_ALLOCATION_TYPE_PINNED && location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  device::Context& current = device::Context::current();
  device::Device& device = device::System::get().device(location.id);
  return {
      device::GraphMemory::create(&current.device() == &device ? current : device.primary_context(), given.bytesize)};
}

device::FreeMemory to_free(const device::Graph& graph, CUdeviceptr address) {
  auto memory = device::GraphMemory::at(address);
  require(memory != nullptr && std::ranges::none_of(graph.nodes(), [&](const auto& node) {
            const auto* other = std::get_if<device::FreeMemory>(&node->action);
            return other != nullptr && other->memory == memory;
          }));
  return {std::move(memory)};
}

CUDA_KERNEL_NODE_PARAMS_v3 kernel_parameters(device::Node& node) {
  auto& launch = node.work<device::Launch>();
  node.argument_pointers.clear();
  for (const auto& parameter : launch.function->parameters()) {
    node.argument_pointers.push_back(launch.parameters.data() + parameter.offset);
  }
  return {reinterpret_cast<CUfunction>(launch.function.get()),
          launch.grid.x,
          launch.grid.y,
          launch.grid.z,
          launch.block.x,
          launch.block.y,
          launch.block.z,
          static_cast<unsigned>(launch.dynamic_shared_bytes),
          node.argument_pointers.data()};
}

CUmemorytype memory_type_at(std::uint64_t address) {
  const auto allocation = device::System::get().memory().allocation_at(address);
  return allocation && !allocation->host_accessible() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
}

CUDA_MEM_ALLOC_NODE_PARAMS_v2 allocation_parameters(const device::GraphMemory& memory) {
  return {.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                        .location = {CU_MEM_LOCATION_TYPE_DEVICE, memory.device()}},
          .bytesize = memory.bytes(),
          .dptr = memory.address()};
}

}  // namespace

CUDA_MEMCPY3D copy_parameters(const device::Copy& copy) {
  const auto pitch = [&](const device::Pitched& side) { return std::max(side.row_pitch, copy.extent.row_bytes); };
  const auto height = [&](const device::Pitched& side) {
    return std::max(side.slice_pitch / std::max<std::uint64_t>(pitch(side), 1), copy.extent.rows);
  };
  return {.srcMemoryType = memory_type_at(copy.from.address),
          .srcHost = reinterpret_cast<void*>(copy.from.address),
          .srcDevice = copy.from.address,
          .srcPitch = pitch(copy.from),
          .srcHeight = height(copy.from),
          .dstMemoryType = memory_type_at(copy.to.address),
          .dstHost = reinterpret_cast<void*>(copy.to.address),
          .dstDevice = copy.to.address,
          .dstPitch = pitch(copy.to),
          .dstHeight = height(copy.to),
          .WidthInBytes = copy.extent.row_bytes,
          .Height = copy.extent.rows,
          .Depth = copy.extent.slices};
}

device::Action to_action(const CUgraphNodeParams& parameters) {
  switch (parameters.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return to_launch(parameters.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return driver::to_copy(parameters.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return to_fill(parameters.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      require(parameters.host.fn != nullptr);
      return device::HostCall{device::HostFunction{parameters.host.fn, parameters.host.userData}};
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return to_child(parameters.graph);
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return device::Nothing{};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return device::WaitEvent{Handles<device::Event>::get(parameters.eventWait.event)};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return device::RecordEvent{Handles<device::Event>::get(parameters.eventRecord.event)};
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      throw device::Failure(Status::NotSupported,
                            "graph nodes for external semaphores and batches of memory operations are not supported");
    default:
      throw device::Failure(Status::InvalidValue);
  }
}

device::Node& add_node(device::Graph& graph, std::span<const device::Edge> dependencies,
                       CUgraphNodeParams& parameters) {
  if (parameters.type == CU_GRAPH_NODE_TYPE_MEM_FREE)
    return graph.add(to_free(graph, parameters.free.dptr), dependencies);
  if (parameters.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    const device::AllocateMemory allocation = to_allocation(parameters.alloc);
    parameters.alloc.dptr = allocation.memory->address();
    return graph.add(allocation, dependencies);
  }
  if (parameters.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
    const Conditional conditional = to_conditional(parameters.conditional);
    device::Node& node = graph.add(conditional, dependencies);
    conditional.condition->has_node = true;
    for (const auto& body : conditional.bodies) node.body_handles.push_back(handle_of(body));
    parameters.conditional.phGraph_out = reinterpret_cast<CUgraph*>(node.body_handles.data());
    return node;
  }
  const device::Action action = to_action(parameters);
  for (const auto& inner : device::graphs_inside(action)) require(!inner->contains(graph));
  return graph.add(action, dependencies);
}

CUgraphNodeParams parameters_of(device::Node& node, CUgraphNodeType type) {
  require(static_cast<CUgraphNodeType>(device::type_of(node.action)) == type);
  CUgraphNodeParams parameters{.type = type};
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      parameters.kernel = kernel_parameters(node);
      break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      parameters.memcpy.copyParams = copy_parameters(node.work<device::Copy>());
      break;
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const auto& fill = node.work<device::Fill>();
      parameters.memset = {fill.to.address,
                           fill.to.row_pitch,
                           fill.value,
                           fill.element_bytes,
                           fill.extent.row_bytes / fill.element_bytes,
                           fill.extent.rows};
      break;
    }
    case CU_GRAPH_NODE_TYPE_HOST: {
      const auto& host = argument(node.work<device::HostCall>().function.target<device::HostFunction>());
      parameters.host = {host.function, host.data};
      break;
    }
    case CU_GRAPH_NODE_TYPE_GRAPH:
      parameters.graph.graph = handle_of(std::get<device::ChildGraph>(node.action).graph);
      break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      parameters.eventWait.event = reinterpret_cast<CUevent>(node.work<device::WaitEvent>().event.get());
      break;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      parameters.eventRecord.event = reinterpret_cast<CUevent>(node.work<device::RecordEvent>().event.get());
      break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      parameters.alloc = allocation_parameters(*std::get<device::AllocateMemory>(node.action).memory);
      break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      parameters.free.dptr = std::get<device::FreeMemory>(node.action).memory->address();
      break;
    default:
      throw device::Failure(Status::InvalidValue);
  }
  return parameters;
}

}  // namespace warpsim::api::graphs
