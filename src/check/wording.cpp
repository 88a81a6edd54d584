#include "check/wording.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/demangle.hpp"

namespace warpsim::check {
namespace {

using events::MemoryKind;

std::string_view space_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Managed:
      return "managed";
    case MemoryKind::Pinned:
      return "pinned";
    case MemoryKind::Heap:
      return "heap";
    default:
      return "global";
  }
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string action_of(const events::Access& access) {
  using enum events::AccessKind;
  const std::string_view verb = access.kind == Load ? "read" : access.kind == Store ? "write" : "atomic update";
  return fmt::format("{} of {}", verb, counted(access.size, "byte"));
}

std::string source_name(const std::string& mangled) {
  const std::string name = demangle(mangled);
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string noun_for(const results::FindingMemory& memory) {
  if (!memory.name.empty()) return fmt::format("the {} variable '{}'", memory.space, memory.name);
  if (memory.space == "shared") return fmt::format("the block's {} of shared memory", counted(memory.bytes, "byte"));
  return fmt::format("{} of {}", memory.space == "local" ? "a local array" : "an allocation",
                     counted(memory.bytes, "byte"));
}

std::string overrun_of(const results::FindingMemory& memory) {
  const std::string noun = noun_for(memory);
  if (memory.offset < 0) return fmt::format("{} before the start of {}", counted(-memory.offset, "byte"), noun);
  const std::uint64_t offset = memory.offset;
  if (offset < memory.bytes) return fmt::format("running over the end of {}", noun);
  if (offset == memory.bytes) return fmt::format("just past the end of {}", noun);
  return fmt::format("{} past the end of {}", counted(offset - memory.bytes, "byte"), noun);
}

results::FindingLocation location_in(const ir::Kernel& kernel, ir::Pc pc, std::string action) {
  const ir::Instruction& instruction = kernel.instructions[pc];
  const ir::SourceLocation& source = instruction.location;
  const ir::Function& function = kernel.function_at(pc);
  return {.file = source.known() ? kernel.files[source.file] : "",
          .line = source.line,
          .column = source.column,
          .function = function.kind == ir::FunctionKind::Entry ? "" : demangle(function.name),
          .kernel = demangle(kernel.name),
          .ptx_line = instruction.ptx_line,
          .action = std::move(action)};
}

results::HostTrace trace_of(const events::Work& work, std::string action) {
  return work.stack.trace(fmt::format("{} in {}, from", work.what, work.where), std::move(action));
}

void name_region(results::Finding& finding, const Region& region, std::uint64_t address) {
  finding.memory = {std::string(space_of(region.kind)), source_name(region.name), region.bytes,
                    static_cast<std::int64_t>(address - region.address)};
  if (region.freed_by) finding.host_traces.push_back(region.freed_by->trace("freed by"));
  if (region.name.empty()) finding.host_traces.push_back(region.allocated_by.trace("allocated by"));
  std::erase_if(finding.host_traces, [](const results::HostTrace& trace) { return trace.frames.empty(); });
}

}  // namespace warpsim::check
