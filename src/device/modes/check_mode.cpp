#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "check/checker.hpp"
#include "device/graph/memory.hpp"
#include "device/grid/grid.hpp"
#include "device/modes/mode.hpp"
#include "device/modes/turn_lock.hpp"
#include "device/module.hpp"
#include "device/queue/perform.hpp"
#include "device/settings/launch_filter.hpp"
#include "device/settings/marks.hpp"
#include "device/system.hpp"
#include "memory/address_space.hpp"
#include "report/findings/findings.hpp"

namespace warpsim::device {
namespace {

constexpr std::string_view kFindingsExtension = ".findings";

events::MemoryKind memory_kind_of(const memory::Allocation& allocation) {
  using memory::Kind;
  if (!allocation.name.empty() && allocation.kind != Kind::Managed) return events::MemoryKind::Variable;
  switch (allocation.kind) {
    case Kind::Managed:
      return events::MemoryKind::Managed;
    case Kind::Pinned:
      return events::MemoryKind::Pinned;
    case Kind::Registered:
    case Kind::Imported:
      return events::MemoryKind::Foreign;
    case Kind::Heap:
      return events::MemoryKind::Heap;
    case Kind::Array:
    case Kind::Workspace:
      return events::MemoryKind::Internal;
    default:
      return events::MemoryKind::Device;
  }
}

std::string_view describe(const Work& work) {
  if (std::holds_alternative<Launch>(work)) return "a launch";
  if (std::holds_alternative<Copy>(work)) return "a copy";
  if (std::holds_alternative<Fill>(work)) return "a memset";
  if (std::holds_alternative<WriteValue>(work)) return "a write";
  if (std::holds_alternative<Routine>(work)) return "a library call";
  if (std::holds_alternative<Free>(work)) return "a free";
  return std::holds_alternative<HostCall>(work) ? "a host function" : "an operation";
}

/// The checker makes findings of these.
bool is_a_finding(exec::FaultKind fault) {
  return fault == exec::FaultKind::IllegalAddress || fault == exec::FaultKind::MisalignedAddress ||
         fault == exec::FaultKind::Deadlock;
}

/// The process's own file in the folder of results, made at its first finding.
class FindingsFile {
 public:
  explicit FindingsFile(std::string folder) : folder_(std::move(folder)) {}

  void append(const results::Finding& finding) {
    if (folder_.empty()) return;
    if (file_ < 0) {
      std::string path = folder_ + "/XXXXXX" + std::string(kFindingsExtension);
      file_ = mkostemps(path.data(), kFindingsExtension.size(), O_CLOEXEC | O_APPEND);
    }
    const std::string record = report::finding_record(finding);
    if (file_ < 0 || write(file_, record.data(), record.size()) != std::ssize(record)) {
      tell_user(fmt::format("cannot write a finding in {}: {}", folder_, std::strerror(errno)));
    }
  }

 private:
  std::string folder_;
  int file_ = -1;
};

/// Tells the checker of everything, one thing at a time.
class CheckMode final : public Mode {
 public:
  explicit CheckMode(const System& system)
      : Mode(system),
        filter_(system.settings()),
        findings_(system.settings().results_folder),
        checker_(check::make_checker([this](const results::Finding& finding) { findings_.append(finding); })) {}

  void submitted(Task& task, std::span<const TaskPtr> after, std::string_view where) override {
    const std::scoped_lock lock(turn_);
    std::vector<events::Mark> marks;
    for (const TaskPtr& predecessor : after) {
      if (predecessor) marks.push_back(predecessor->mark);
    }
    task.mark = checker_->submitted({describe(task.work), where}, marks);
  }

  void host_saw_finish(const Task& task) override { checker()->host_saw_finish(task.mark); }
  void host_function_starts(Task& task) override { checker()->host_saw_finish(task.mark); }

  void allocated(const memory::Allocation& allocation) override {
    checker()->allocated({allocation.range.begin, allocation.range.size, memory_kind_of(allocation), allocation.name});
  }

  void freed(std::uint64_t address, const Task* work) override {
    checker()->freed(address, work ? work->mark : nullptr);
  }
  void exported(std::uint64_t address) override { checker()->exported(address); }
  void abandoned(const memory::Allocation& allocation) override {
    const auto of_graph = GraphMemory::at(allocation.range.begin);
    if (of_graph && !of_graph->live()) {
      freed(allocation.range.begin, nullptr);  // only its graph was keeping the address
    } else {
      checker()->abandoned(allocation.range.begin);
    }
  }

  bool free_refused(std::uint64_t address) override {
    checker()->free_refused(address);
    return true;
  }

  void range_refused(const Pitched& rows, const Extent& extent, bool is_destination) override {
    checker()->range_refused(rows, extent, is_destination);
  }

  void run(Grid& grid) override {
    const Function& function = *grid.work().function;
    if (!filter_.admits(function.name())) {
      checker()->launching_unobserved(grid.task().mark);
      Mode::run(grid);
      return;
    }
    const std::scoped_lock lock(turn_);
    if (!std::exchange(has_checked_, true)) leave_mark(system().settings().results_folder, Mark::LaunchChecked);
    grid.yield = [this] { turn_.yield(); };
    const exec::Launch& launch = grid.launch();
    const auto observer =
        checker_->launching(grid.task().mark, {function.shared_code(), function.module().variable_addresses(),
                                               launch.grid, launch.block, launch.cluster, launch.dynamic_shared_bytes});
    auto posting = post(grid);
    try {
      exec::run_grid(launch, {.observer = observer.get(), .seed = seed(), .clusters_started = &posting.done()});
    } catch (const exec::Fault& fault) {
      observer->on_fault(fault);
      if (is_a_finding(fault.kind)) throw Failure(status_of(fault.kind));
      throw;
    }
  }

  void copy(Task& task, const Copy& work) override {
    const std::scoped_lock lock(turn_);
    checker_->copying(task.mark, work.to, work.from, work.extent);
    Mode::copy(task, work);
  }

  void fill(Task& task, const Fill& work) override {
    const std::scoped_lock lock(turn_);
    checker_->setting(task.mark, work.to, work.extent);
    Mode::fill(task, work);
  }

  void write_value(Task& task, const WriteValue& work) override {
    const std::scoped_lock lock(turn_);
    checker_->setting(task.mark, {work.address}, {work.bytes});
    Mode::write_value(task, work);
  }

  void routine_accesses(Task& task, const Pitched& rows, const Extent& extent, bool is_write) override {
    checker()->copying(task.mark, is_write ? rows : Pitched{}, is_write ? Pitched{} : rows, extent);
  }

  void value_awaited(Task& task, std::uint64_t address) override { checker()->value_awaited(task.mark, address); }

  std::optional<std::chrono::milliseconds> patience_at_exit() const override { return std::nullopt; }

  void process_ends() override {
    for (const memory::Allocation& allocation : system().memory().allocations()) {
      if (allocation.name.empty()) abandoned(allocation);
    }
  }

 private:
  /// The checker, locked until the end of the statement.
  struct Locked {
    std::unique_lock<TurnLock> lock;
    check::Checker* checker;

    check::Checker* operator->() const { return checker; }
  };

  Locked checker() { return {std::unique_lock(turn_), checker_.get()}; }

  LaunchFilter filter_;
  FindingsFile findings_;
  TurnLock turn_;
  std::unique_ptr<check::Checker> checker_;
  bool has_checked_ = false;
};

}  // namespace

std::unique_ptr<Mode> make_check_mode(const System& system) { return std::make_unique<CheckMode>(system); }

}  // namespace warpsim::device
