#include "device/queue/perform.hpp"

#include <thread>
#include <variant>
#include <vector>

#include "device/allocations.hpp"
#include "device/context.hpp"
#include "device/grid/grid.hpp"
#include "device/grid/print_buffer.hpp"
#include "device/modes/mode.hpp"
#include "device/module.hpp"
#include "device/queue/scheduler.hpp"
#include "device/system.hpp"
#include "exec/fault.hpp"

namespace warpsim::device {
namespace {

template <class Word>
bool holds(const WaitValue& wait) {
  const Word found = std::atomic_ref(*memory::host_pointer<Word>(wait.address)).load();
  const auto wanted = static_cast<Word>(wait.value);
  switch (wait.until) {
    case WaitValue::Until::AtLeast:
      return static_cast<std::make_signed_t<Word>>(found - wanted) >= 0;
    case WaitValue::Until::Equal:
      return found == wanted;
    case WaitValue::Until::And:
      return (found & wanted) != 0;
    case WaitValue::Until::Nor:
      return static_cast<Word>(~(found | wanted)) != 0;
  }
  return true;
}

class CheckedRoutineMemory final : public RoutineMemory {
 public:
  CheckedRoutineMemory(Task& task, std::string_view routine) : task_(task), routine_(routine) {}

  void access(const Pitched& rows, const Extent& extent, bool is_write) override {
    try {
      check_rows(rows, extent, is_write, true);
    } catch (const Failure&) {
      throw Failure(Status::IllegalAddress, "{} {} an operand at {:#x} that does not lie inside one allocation",
                    routine_, is_write ? "writes" : "reads", rows.address);
    }
    System::get().mode().routine_accesses(task_, rows, extent, is_write);
  }

 private:
  Task& task_;
  std::string_view routine_;
};

class TaskPerformer final : public Performer {
 public:
  explicit TaskPerformer(Task& task) : task_(task) {}

  void perform(const Work& work) override { std::visit(*this, work); }

  void operator()(const Nothing&) {}
  void operator()(const WaitEvent&) {}
  void operator()(const RecordEvent&) { mode_.stamp(task_); }
  void operator()(const Free& free) { release(free.address, &task_); }

  void operator()(const Sequence& sequence) {
    if (healthy()) sequence.body(*this);
  }

  void operator()(const Routine& routine) {
    if (!healthy()) return;
    mode_.routine_starts(task_, routine);
    CheckedRoutineMemory memory(task_, routine.name);
    routine.body(memory);
  }

  void operator()(const Copy& copy) {
    if (healthy()) mode_.copy(task_, copy);
  }

  void operator()(const Fill& fill) {
    if (healthy()) mode_.fill(task_, fill);
  }

  void operator()(const WriteValue& write) {
    if (healthy()) mode_.write_value(task_, write);
  }

  void operator()(const WaitValue& wait) {
    while (healthy() && !(wait.bytes == 8 ? holds<std::uint64_t>(wait) : holds<std::uint32_t>(wait))) {
      if (scheduler_.draining()) throw Failure(Status::Deinitialized);
      scheduler_.note_spinning(task_);
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    mode_.value_awaited(task_, wait.address);
  }

  void operator()(const HostCall& call) {
    if (scheduler_.cancelled() || !(healthy() || call.even_after_error)) return;
    mode_.host_function_starts(task_);
    task_.context->print_buffer().flush();
    call.function(task_.context->fault());
  }

  /// What a grid launches from the device runs when that grid has ended, and before anything that followed it.
  void operator()(const Launch& launch) {
    if (!healthy()) return;
    std::vector<Work> stack;
    run(launch, stack);
    while (!stack.empty() && healthy()) {
      const Work child = std::move(stack.back());
      stack.pop_back();
      if (const auto* child_launch = std::get_if<Launch>(&child)) {
        run(*child_launch, stack);
      } else {
        perform(child);
      }
    }
  }

 private:
  bool healthy() const { return task_.context->fault() == Status::Success; }

  void run(const Launch& launch, std::vector<Work>& stack) {
    Grid grid(task_, launch);
    mode_.run(grid);
    std::vector<Work> children = grid.take_children();
    stack.insert(stack.end(), std::move_iterator(children.rbegin()), std::move_iterator(children.rend()));
  }

  Task& task_;
  Mode& mode_ = System::get().mode();
  Scheduler& scheduler_ = System::get().scheduler();
};

void check(const auto& /*always_possible*/) {}
void check(const Launch& launch) { launch.function->validate(launch); }

void check(const Copy& copy) {
  check_rows(copy.to, copy.extent, true, false);
  check_rows(copy.from, copy.extent, false, false);
}

void check(const Fill& fill) {
  require(fill.element_bytes == 1 || fill.element_bytes == 2 || fill.element_bytes == 4);
  require(fill.to.address % fill.element_bytes == 0);
  check_rows(fill.to, fill.extent, true, true);
}

void check_word(std::uint64_t address, unsigned bytes, bool is_destination) {
  require((bytes == 4 || bytes == 8) && address % bytes == 0);
  check_rows({address}, {bytes}, is_destination, true);
}

void check(const WriteValue& write) { check_word(write.address, write.bytes, true); }
void check(const WaitValue& wait) { check_word(wait.address, wait.bytes, false); }

}  // namespace

void validate(const Work& work) {
  std::visit([](const auto& alternative) { check(alternative); }, work);
}

Status status_of(exec::FaultKind fault) {
  switch (fault) {
    case exec::FaultKind::IllegalAddress:
      return Status::IllegalAddress;
    case exec::FaultKind::MisalignedAddress:
      return Status::MisalignedAddress;
    case exec::FaultKind::InvalidAddressSpace:
      return Status::InvalidAddressSpace;
    case exec::FaultKind::IllegalInstruction:
      return Status::IllegalInstruction;
    case exec::FaultKind::InvalidPc:
      return Status::InvalidPc;
    case exec::FaultKind::StackOverflow:
      return Status::IllegalAddress;
    case exec::FaultKind::Trap:
      return Status::LaunchFailed;
    case exec::FaultKind::Assertion:
      return Status::Assert;
    case exec::FaultKind::Deadlock:
      return Status::LaunchTimeout;
    case exec::FaultKind::Cancelled:
      return Status::Deinitialized;
  }
  return Status::Unknown;
}

void execute(Task& task) noexcept {
  try {
    if (System::get().scheduler().cancelled()) task.context->ruin(Status::Deinitialized);
    TaskPerformer(task).perform(task.work);
  } catch (const exec::Fault& fault) {
    // An assertion has printed its own message.
    if (fault.kind != exec::FaultKind::Assertion && fault.kind != exec::FaultKind::Cancelled) tell_user(fault.what());
    if (fault.kind == exec::FaultKind::IllegalAddress && task.context->devices_out_of_reach() != 0) {
      tell_user("if that is another device's memory, the kernel needs cudaDeviceEnablePeerAccess to reach it");
    }
    task.context->ruin(status_of(fault.kind));
  } catch (...) {
    task.context->ruin(status_of_exception());
  }
}

}  // namespace warpsim::device
