#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ir/kernel.hpp"
#include "lower/kernel.hpp"

namespace warpsim::lower {
namespace {

std::vector<std::string> names_of(const std::vector<Register>& registers, const Kernel& kernel) {
  std::vector<std::string> names;
  for (const Register number : registers) {
    if (number >= kernel.first_scalar) {
      names.push_back(fmt::format("s{}", number - kernel.first_scalar));
    } else if (number >= kernel.first_predicate) {
      names.push_back(fmt::format("p{}", number - kernel.first_predicate));
    } else {
      names.push_back(fmt::format("r{}", number));
    }
  }
  return names;
}

std::string describe(const Access& access) {
  if (access.pc == Access::kSpill) return fmt::format("[spill {}]", access.offset);
  return access.bytes == 0 ? "[memory]" : fmt::format("[memory, {} bytes]", access.bytes);
}

}  // namespace

std::string describe(const Operation& operation, const Kernel& kernel) {
  std::vector<std::string> inputs = names_of(operation.reads, kernel);
  if (operation.access) inputs.push_back(describe(*operation.access));
  std::string text(operation.mnemonic);
  if (!operation.writes.empty()) text += fmt::format(" {}", fmt::join(names_of(operation.writes, kernel), ", "));
  if (!inputs.empty()) text += fmt::format("{} {}", operation.writes.empty() ? "" : " =", fmt::join(inputs, ", "));
  return text;
}

std::string listing(const Kernel& lowered, const ir::Kernel& kernel) {
  std::string text =
      fmt::format("{}: {} registers, {} bytes spilled\n", kernel.name, lowered.registers, lowered.spill_bytes);
  for (std::size_t index = 0; index < lowered.blocks.size(); ++index) {
    const Block& block = lowered.blocks[index];
    text += fmt::format("block {}{}\n", index, block.predicated ? ", predicated" : "");
    std::string last_place;
    for (const Operation& operation : block.operations) {
      std::string place = ir::describe_place(kernel.instructions[operation.pc], kernel);
      const std::string line = fmt::format("  {:<48} {:<19} {}", describe(operation, lowered),
                                           gpu::name_of(operation.kind), place == last_place ? "" : place);
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
      last_place = std::move(place);
    }
  }
  return text;
}

}  // namespace warpsim::lower
