#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/demangle.hpp"
#include "base/error.hpp"
#include "base/rounding.hpp"
#include "device/module.hpp"
#include "device/settings/marks.hpp"
#include "device/system.hpp"
#include "device/work.hpp"
#include "exec/launch.hpp"
#include "gpu/launch_limits.hpp"
#include "ir/module.hpp"
#include "jit/jit.hpp"
#include "lower/kernel.hpp"

namespace warpsim::device {
namespace {

constexpr int kUnset = -1;
constexpr unsigned kPortableClusterBlocks = 8;

const gpu::Card& card() { return System::get().card(); }

/// A value that is made by the first thread to ask for it.
template <class T>
class Lazy {
 public:
  const T& get(const auto& make) {
    if (ready_.load(std::memory_order_acquire)) return value_;
    const std::scoped_lock lock(mutex_);
    try {
      if (!ready_) value_ = make();
    } catch (const Error& error) {
      leave_mark(System::get().settings().results_folder, Mark::KernelRefused);
      throw Failure(Status::InvalidPtx, "{}", error.what());
    }
    ready_.store(true, std::memory_order_release);
    return value_;
  }

 private:
  std::atomic<bool> ready_ = false;
  std::mutex mutex_;
  T value_{};
};

std::optional<std::uint32_t> compiled_registers(const ir::Kernel& kernel) {
  const auto found = kernel.compiled_registers.find(card().capability.number());
  return found == kernel.compiled_registers.end() ? std::nullopt : std::optional(found->second);
}

Status status_of(gpu::Limit limit) {
  switch (limit) {
    case gpu::Limit::ClusterShape:
      return Status::InvalidClusterSize;
    case gpu::Limit::Registers:
      return Status::LaunchOutOfResources;
    case gpu::Limit::CooperativeBlocks:
      return Status::CooperativeLaunchTooLarge;
    default:
      return Status::InvalidValue;
  }
}

std::uint64_t constant_bytes(const ir::Module& module) {
  std::uint64_t bytes = 0;
  for (const ir::ModuleVariable& variable : module.variables()) {
    if (variable.space == ir::Space::Const) bytes = round_up(bytes, variable.alignment) + variable.bytes;
  }
  return bytes;
}

}  // namespace

struct Function::Forms {
  Lazy<std::shared_ptr<const ir::Kernel>> code;
  Lazy<std::unique_ptr<exec::Program>> program;
  Lazy<std::unique_ptr<exec::Accelerator>> accelerator;
  Lazy<std::shared_ptr<const lower::Kernel>> lowered;
  Lazy<bool> may_wait;

  std::mutex mutex;
  std::map<std::uint32_t, std::shared_ptr<const lower::Kernel>> lowered_within;  ///< By their limit on registers.
};

Function::Function(std::shared_ptr<Module> module, std::string name)
    : module_(std::move(module)), name_(std::move(name)), forms_(std::make_unique<Forms>()) {
  setting(Attribute::MaxDynamicSharedBytes) = setting(Attribute::PreferredSharedCarveout) = kUnset;
}

Function::~Function() = default;

const std::shared_ptr<const ir::Kernel>& Function::shared_code() const {
  return forms_->code.get([&] { return module_->code().kernel(module_->code().find_kernel(name_).value()); });
}

const exec::Program& Function::program() const {
  return *forms_->program.get([&] { return std::make_unique<exec::Program>(code(), module_->variable_addresses()); });
}

exec::Accelerator* Function::accelerator() const {
  const Settings::Engine engine = System::get().settings().engine;
  if (engine == Settings::Engine::Interpreter) return nullptr;
  const jit::Policy policy = engine == Settings::Engine::Jit ? jit::Policy::Always : jit::Policy::WhenHot;
  return forms_->accelerator.get([&] { return jit::accelerator_for(program(), policy); }).get();
}

std::shared_ptr<const lower::Kernel> Function::lowered(std::uint64_t threads) const {
  const auto& unlimited =
      forms_->lowered.get([&] { return std::make_shared<lower::Kernel>(lower::lower(code(), card())); });
  if (compiled_registers(code()) || threads == 0 || threads > card().limits.threads_per_block) return unlimited;
  const std::uint32_t budget = gpu::register_budget(card(), threads);
  if (unlimited->registers <= budget) return unlimited;

  const std::scoped_lock lock(forms_->mutex);
  auto& limited = forms_->lowered_within[budget];
  if (!limited) limited = std::make_shared<lower::Kernel>(lower::lower(code(), card(), {.register_limit = budget}));
  return limited;
}

bool Function::may_wait() const {
  return forms_->may_wait.get([&] {
    return std::ranges::any_of(code().instructions, [](const ir::Instruction& instruction) {
      const bool reads = instruction.opcode == ir::Opcode::Ld || instruction.opcode == ir::Opcode::Atom;
      const bool afresh = instruction.order != ir::Order::Weak || instruction.has(ir::Modifier::Cv) ||
                          instruction.has(ir::Modifier::Cg);
      return reads && afresh && (instruction.space == ir::Space::Global || instruction.space == ir::Space::Generic);
    });
  });
}

std::uint32_t Function::registers(std::uint64_t threads) const {
  const auto compiled = compiled_registers(code());
  return compiled ? *compiled : lowered(threads)->registers;
}

unsigned Function::ptx_version() const { return code().ptx_version; }

int Function::attribute(Attribute which) const {
  const ir::Kernel& kernel = code();
  const Dim3 cluster = kernel.bounds.required_cluster.value_or(Dim3{0, 0, 0});
  const auto set_or = [&](std::uint32_t compiled) {
    return compiled != 0 ? static_cast<int>(compiled) : setting(which).load();
  };
  switch (which) {
    case Attribute::MaxThreadsPerBlock: {
      const auto bound = kernel.bounds.required_threads ? kernel.bounds.required_threads : kernel.bounds.max_threads;
      return std::min<std::uint64_t>(gpu::max_threads_per_block(card(), registers(card().limits.threads_per_block)),
                                     bound ? bound->count() : UINT32_MAX);
    }
    case Attribute::SharedBytes:
      return kernel.static_shared_bytes;
    case Attribute::ConstantBytes:
      return constant_bytes(module_->code());
    case Attribute::LocalBytes:
      return kernel.functions.front().local_bytes;
    case Attribute::Registers:
      return registers(kWarpSize);
    case Attribute::PtxVersion:
      return kernel.target;
    case Attribute::BinaryVersion:
      return card().capability.number();
    case Attribute::CacheModeCa:
      return 0;
    case Attribute::MaxDynamicSharedBytes:
      if (setting(which) != kUnset) return setting(which);
      return std::max<std::int64_t>(std::int64_t{card().limits.shared_bytes_per_block} - kernel.static_shared_bytes, 0);
    case Attribute::ClusterSizeMustBeSet:
      return kernel.bounds.explicit_cluster;
    case Attribute::RequiredClusterWidth:
      return set_or(cluster.x);
    case Attribute::RequiredClusterHeight:
      return set_or(cluster.y);
    case Attribute::RequiredClusterDepth:
      return set_or(cluster.z);
    case Attribute::PreferredSharedCarveout:
    case Attribute::NonPortableClusterSizeAllowed:
    case Attribute::ClusterSchedulingPolicy:
      return setting(which);
  }
  throw Failure(Status::InvalidValue);
}

void Function::set_attribute(Attribute which, int value) {
  require(which >= Attribute::MaxDynamicSharedBytes && which <= Attribute::ClusterSchedulingPolicy);
  if (which == Attribute::PreferredSharedCarveout) {
    require(value >= kUnset && value <= 100);
  } else {
    require(value >= 0);
  }
  const std::uint32_t most = card().limits.shared_bytes_per_block_optin;
  if (which == Attribute::MaxDynamicSharedBytes && std::uint64_t{code().static_shared_bytes} + value > most) {
    throw Failure(Status::InvalidValue,
                  "{} cannot have {} bytes of dynamic shared memory: a block has {} in all on the {}", demangle(name_),
                  value, most, card().name);
  }
  setting(which) = value;
}

std::vector<Function::Parameter> Function::parameters() const {
  std::vector<Parameter> layout;
  for (const ir::Parameter& parameter : code().parameters) layout.push_back({parameter.offset, parameter.bytes});
  return layout;
}

std::vector<std::byte> Function::pack(void* const* arguments) const {
  std::vector<std::byte> buffer(code().parameter_bytes);
  for (const ir::Parameter& parameter : code().parameters) {
    require(arguments && *arguments);
    std::memcpy(buffer.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return buffer;
}

std::vector<std::byte> Function::pack(std::span<const std::byte> buffer) const {
  std::vector<std::byte> packed(buffer.begin(), buffer.end());
  packed.resize(code().parameter_bytes);
  return packed;
}

int Function::blocks_per_sm(int threads, std::uint64_t dynamic_shared_bytes) const {
  require(threads > 0);
  if (std::cmp_greater(threads, card().limits.threads_per_block) ||
      std::cmp_greater(dynamic_shared_bytes, attribute(Attribute::MaxDynamicSharedBytes))) {
    return 0;
  }
  return gpu::occupancy(card(), {static_cast<std::uint32_t>(threads), registers(threads),
                                 code().static_shared_bytes + dynamic_shared_bytes, code().parameter_bytes})
      .blocks;
}

std::uint64_t Function::dynamic_shared_bytes_for(int blocks, int threads) const {
  require(blocks > 0 && blocks_per_sm(threads, 0) >= blocks);
  std::uint64_t enough = 0;
  std::uint64_t too_much = attribute(Attribute::MaxDynamicSharedBytes) + 1;
  while (too_much - enough > 1) {
    const std::uint64_t middle = (enough + too_much) / 2;
    (blocks_per_sm(threads, middle) >= blocks ? enough : too_much) = middle;
  }
  return enough;
}

int Function::active_clusters(Dim3 block, Dim3 cluster, std::uint64_t dynamic_shared_bytes) const {
  const std::uint64_t blocks = cluster_of({.cluster = cluster}).count();
  require(std::cmp_less_equal(blocks, largest_cluster(block, dynamic_shared_bytes)), Status::InvalidClusterSize);
  return blocks_per_sm(block.count(), dynamic_shared_bytes) * card().sms() / blocks;
}

int Function::largest_cluster(Dim3 /*block*/, std::uint64_t /*dynamic_shared_bytes*/) const {
  unsigned most = card().limits.blocks_per_cluster;
  if (most > 0)
    most = setting(Attribute::NonPortableClusterSizeAllowed) != 0 ? 2 * kPortableClusterBlocks : kPortableClusterBlocks;
  return code().bounds.max_cluster_blocks > 0 ? std::min(most, code().bounds.max_cluster_blocks) : most;
}

Dim3 Function::cluster_of(const Launch& launch) const {
  if (launch.cluster.count() > 0) return launch.cluster;
  const Dim3 required{static_cast<std::uint32_t>(attribute(Attribute::RequiredClusterWidth)),
                      static_cast<std::uint32_t>(attribute(Attribute::RequiredClusterHeight)),
                      static_cast<std::uint32_t>(attribute(Attribute::RequiredClusterDepth))};
  return required.count() > 0 ? required : Dim3{};
}

/// An estimate of the registers is good enough to time a kernel by, but not to refuse one that is only to be run.
gpu::LaunchNeeds Function::needs_of(const Launch& launch) const {
  const bool estimate = System::get().settings().mode == Settings::Mode::Profile || launch.cooperative;
  return {.grid = launch.grid,
          .block = launch.block,
          .cluster = cluster_of(launch),
          .registers_per_thread = estimate ? registers(launch.block.count()) : compiled_registers(code()).value_or(0),
          .shared_bytes = code().static_shared_bytes + std::min<std::uint64_t>(launch.dynamic_shared_bytes, UINT32_MAX),
          .shared_opt_in = setting(Attribute::MaxDynamicSharedBytes) != kUnset,
          .parameter_bytes = code().parameter_bytes,
          .local_bytes_per_thread = code().stack_bytes,
          .cooperative = launch.cooperative};
}

std::uint32_t Function::resident_blocks(const Launch& launch) const {
  return gpu::occupancy(card(), needs_of(launch).per_block()).blocks * card().sms();
}

void Function::validate(const Launch& launch) const {
  const gpu::LaunchNeeds needs = needs_of(launch);
  const auto refusal_text = [&](std::string_view reason) {
    return fmt::format("cannot launch {}: {}", demangle(name_), reason);
  };
  const auto refuse = [&](Status status, std::string_view reason) {
    throw Failure(status, "{}", refusal_text(reason));
  };

  if (const auto refusal = gpu::check_launch(card(), needs)) {
    if (refusal->limit == gpu::Limit::GridShape || refusal->limit == gpu::Limit::BlockShape) {
      throw ShapeFailure(refusal_text(refusal->message));
    }
    refuse(status_of(refusal->limit), refusal->message);
  }

  const ir::LaunchBounds& bounds = code().bounds;
  if (bounds.max_threads && launch.block.count() > bounds.max_threads->count()) {
    refuse(Status::InvalidValue, fmt::format("a block of {} threads is past its __launch_bounds__ of {}",
                                             launch.block.count(), bounds.max_threads->count()));
  }
  if (bounds.required_threads && launch.block != *bounds.required_threads) {
    refuse(Status::InvalidValue, "it was compiled for blocks of another shape");
  }
  if (needs.shared_opt_in &&
      std::cmp_greater(launch.dynamic_shared_bytes, attribute(Attribute::MaxDynamicSharedBytes))) {
    refuse(Status::InvalidValue, fmt::format("{} bytes of dynamic shared memory are more than the {} set as its most",
                                             launch.dynamic_shared_bytes, attribute(Attribute::MaxDynamicSharedBytes)));
  }
  if (bounds.required_cluster && needs.cluster != *bounds.required_cluster) {
    refuse(Status::InvalidClusterSize, "it was compiled for clusters of another shape");
  }
  if (const int most = largest_cluster(launch.block, 0);
      needs.cluster.count() > 1 && std::cmp_greater(needs.cluster.count(), most)) {
    refuse(Status::InvalidClusterSize, fmt::format("it allows clusters of at most {} blocks", most));
  }
  if (System::get().settings().strict && !lowered(kWarpSize)->foreign.empty()) {
    const lower::ForeignInstruction& foreign = lowered(kWarpSize)->foreign.front();
    refuse(
        Status::NoBinaryForGpu,
        fmt::format("{} ({}) came with compute capability {}, after the {}; without --strict it runs", foreign.feature,
                    ir::describe_place(code().instructions[foreign.pc], code()), foreign.since, card().name));
  }
  program();
}

}  // namespace warpsim::device
