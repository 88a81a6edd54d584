#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/dim3.hpp"
#include "exec/cpu_level.hpp"

namespace warpsim::ir {
struct Kernel;
}
namespace warpsim::memory {
class AddressSpace;
}
namespace warpsim::events {
class Observer;
}

namespace warpsim::exec {

class Accelerator;
class Services;
struct Code;

/// A kernel made ready to run: each instruction bound to its routine. Any number of launches may share it.
class Program {
 public:
  /// `variables` has the device address of each variable of the kernel's module. The kernel must outlive this.
  /// Throws an Error that names an instruction that cannot be executed, and its line.
  Program(const ir::Kernel& kernel, std::span<const std::uint64_t> variables, CpuLevel level = host_cpu_level());
  ~Program();

  const ir::Kernel& kernel() const;
  const Code& code() const { return *code_; }

 private:
  std::unique_ptr<Code> code_;
};

struct Launch {
  const Program* program = nullptr;
  Dim3 grid;  ///< In blocks.
  Dim3 block;
  Dim3 cluster;  ///< In blocks; it divides the grid.
  std::uint32_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;

  const memory::AddressSpace* memory = nullptr;
  Services* services = nullptr;

  std::uint64_t id = 0;                  ///< `%gridid`
  std::uint64_t grid_workspace = 0;      ///< Of a cooperative launch: zeroed device memory for the grid's barrier.
  std::uint32_t stack_bytes = 1024;      ///< `cudaLimitStackSize`
  std::uint32_t sm_count = 1;            ///< `%nsmid`
  std::uint32_t shader_mhz = 1000;       ///< Relates `%clock` to `%globaltimer`.
  std::uint32_t resident_blocks = 1024;  ///< How many the card holds at once, and so may wait for each other.
  std::uint64_t graph = 0;               ///< `%current_graph_exec`
  const std::atomic<bool>* cancelled = nullptr;  ///< Once true, the launch ends soon with FaultKind::Cancelled.

  std::uint64_t cluster_count() const { return grid.count() / cluster.count(); }
};

struct RunOptions {
  unsigned threads = 1;  ///< With an observer or a seed, one is used.
  events::Observer* observer = nullptr;
  std::optional<std::uint64_t> seed;   ///< Runs blocks and warps in another legal order.
  Accelerator* accelerator = nullptr;  ///< Compiled code for the program; unused with an observer or a seed.
  std::uint64_t first_cluster = 0;     ///< Only [first_cluster, end_cluster) are run.
  std::uint64_t end_cluster = UINT64_MAX;
  std::atomic<std::uint64_t>* clusters_started = nullptr;  ///< Counted up for whoever shows progress.
};

/// Runs the launch to its end, on the calling thread and on helpers. Throws a Fault.
void run_grid(const Launch& launch, const RunOptions& options);

}  // namespace warpsim::exec
