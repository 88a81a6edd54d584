#include <cuda.h>

#include <algorithm>
#include <climits>
#include <initializer_list>
#include <span>
#include <utility>

#include "device/system.hpp"
#include "gpu/card.hpp"

namespace warpsim::device {
namespace {

using Value = std::optional<std::int64_t>;

Value launch_limit(const gpu::Card& card, int attribute) {
  const gpu::Limits& limits = card.limits;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return limits.threads_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
      return limits.block.x;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
      return limits.block.y;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return limits.block.z;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return limits.grid.x;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
      return limits.grid.y;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return limits.grid.z;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return limits.shared_bytes_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return limits.shared_bytes_per_block_optin;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:
      return card.allocation.reserved_shared_bytes;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
      return limits.constant_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
      return limits.pitch_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
      return card.registers_per_sm();
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH:
      return limits.blocks_per_cluster > 0;
    default:
      return std::nullopt;
  }
}

Value hardware(const gpu::Card& card, int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return card.capability.major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return card.capability.minor;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return kWarpSize;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
      return static_cast<std::int64_t>(card.clock.shader_mhz * 1000);
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      return static_cast<std::int64_t>(card.clock.memory_mhz * 1000);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return card.sms();
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return card.threads_per_sm();
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
      return card.sm.max_blocks;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return card.sm.shared_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
      return card.registers_per_sm();
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return card.bus_bits();
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
      return card.memory.l2_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE:
      return card.memory.persisting_l2_bytes;
    case CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE:
      return card.memory.persisting_l2_bytes > 0 ? 128 << 20 : 0;
    case CU_DEVICE_ATTRIBUTE_ECC_ENABLED:
      return card.memory.ecc;
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
      return card.features.copy_engines > 0;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
      return card.features.copy_engines;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
      return card.features.concurrent_kernels;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED:
      return card.features.l1_cache;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
      return card.capability.major >= 2 ? 2 : 8;
    case CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT:
      return card.capability.major >= 9 ? 4 : 1;
    default:
      return std::nullopt;
  }
}

Value image_limit(const gpu::TextureLimits& limits, int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
    case CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT:
      return limits.alignment_bytes;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT:
      return limits.pitch_alignment_bytes;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH:
      return limits.array_1d;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH:
      return limits.surface_1d;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH:
      return limits.linear_1d;
    case CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER:
      return limits.gather > 0;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_GATHER_HEIGHT:
      return limits.gather;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_MIPMAPPED_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_MIPMAPPED_HEIGHT:
      return limits.mipmapped;
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH:
    case CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH:
      return limits.cubemap;
    default:
      break;
  }

  // The dimensions of one shape have consecutive numbers.
  const std::initializer_list<std::pair<int, std::span<const std::uint32_t>>> shapes{
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, limits.array_2d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH, limits.array_2d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, limits.array_3d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH, limits.array_3d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE, limits.array_3d_alternate},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH, limits.linear_2d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, limits.layered_1d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH, limits.layered_1d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, limits.layered_2d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH, limits.layered_2d},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_LAYERED_WIDTH, limits.layered_cubemap},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_WIDTH, limits.layered_cubemap},
  };
  for (const auto& [first, sizes] : shapes) {
    if (attribute >= first && attribute < first + std::ssize(sizes)) return sizes[attribute - first];
  }
  return std::nullopt;
}

/// What warpsim offers on any card. What it lacks, such as fabric handles and sparse arrays, reads as zero.
Value software(int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR:
    case CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED:
      return 1;
    case CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES:
      return CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    case CU_DEVICE_ATTRIBUTE_NUMA_ID:
      return -1;
    default:
      return attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX ? Value(0) : std::nullopt;
  }
}

}  // namespace

std::optional<int> Device::attribute(int number) const {
  if (number == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) return slot_ + 1;
  const gpu::Card& card = System::get().card();
  for (const Value value :
       {launch_limit(card, number), hardware(card, number), image_limit(card.texture, number), software(number)}) {
    if (value) return static_cast<int>(std::min<std::int64_t>(*value, INT_MAX));
  }
  return std::nullopt;
}

}  // namespace warpsim::device
