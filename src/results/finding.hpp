#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/dim3.hpp"

namespace warpsim::results {

enum class FindingKind : std::uint8_t {
  OutOfBounds,
  Misaligned,
  UseAfterFree,
  Uninitialized,
  Race,
  Barrier,
  Deadlock,
  Leak,
};

/// As reports and suppressions spell them, in the order of FindingKind.
inline constexpr std::array<std::string_view, 8> kFindingKindNames = {
    "out-of-bounds", "misaligned", "use-after-free", "uninitialized", "race", "barrier", "deadlock", "leak"};

constexpr std::string_view name_of(FindingKind kind) { return kFindingKindNames[static_cast<std::size_t>(kind)]; }

constexpr std::optional<FindingKind> finding_kind_named(std::string_view name) {
  for (std::size_t kind = 0; kind < kFindingKindNames.size(); ++kind) {
    if (kFindingKindNames[kind] == name) return static_cast<FindingKind>(kind);
  }
  return std::nullopt;
}

/// A warning leaves the exit status alone.
constexpr bool is_warning(FindingKind kind) { return kind == FindingKind::Leak; }
constexpr std::string_view severity_of(FindingKind kind) { return is_warning(kind) ? "warning" : "error"; }

/// One call on a host thread's stack. The program's process gives the object and offset; the command finds the rest.
struct HostFrame {
  std::string object;
  std::uint64_t offset = 0;
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};

struct HostTrace {
  std::string title;              ///< "launched from", "allocated by"
  std::vector<HostFrame> frames;  ///< Innermost first.
  std::string action;             ///< Empty unless the call itself is at fault, and so gives the finding a location.
};

/// An instruction of a kernel that takes part in a finding, with the first thread that was seen there; or a host call.
struct FindingLocation {
  std::string file;  ///< Empty, with line 0, where the program was built without line information.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string function;  ///< Empty unless it is one that the kernel calls.
  std::string kernel;
  std::uint32_t ptx_line = 0;
  std::string action;  ///< "write of 4 bytes"
  std::optional<Dim3> thread;
  std::optional<Dim3> block;
};

/// The variable or allocation that a finding is about.
struct FindingMemory {
  std::string space;  ///< "global", "managed", "pinned", "heap", "constant", "shared" or "local"
  std::string name;   ///< A variable's; empty for an allocation.
  std::uint64_t bytes = 0;
  std::int64_t offset = 0;
};

/// One bug, however many threads ran into it. The details are those of its first occurrence.
struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  std::string message;
  std::vector<FindingLocation> locations;  ///< May be empty where only the host is involved.
  std::optional<FindingMemory> memory;
  std::vector<HostTrace> host_traces;
  std::string help;         ///< What would mend it.
  std::uint64_t count = 1;  ///< Occurrences: a thread's access, a call, a leaked allocation.
};

}  // namespace warpsim::results
