#pragma once

#include "device/queue/task.hpp"

namespace warpsim::exec {
enum class FaultKind : std::uint8_t;
}

namespace warpsim::device {

/// Does a task's work on this thread. Whatever goes wrong is told to the user, and ruins the task's context.
void execute(Task& task) noexcept;

Status status_of(exec::FaultKind fault);

}  // namespace warpsim::device
