#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/load.hpp"
#include "lower/kernel.hpp"
#include "support/kernels.hpp"

namespace warpsim::lower {

inline const gpu::Card& g80() {
  static const gpu::Card card = gpu::load_card("g80");
  return card;
}

inline const gpu::Card& h100() {
  static const gpu::Card card = gpu::load_card("h100");
  return card;
}

inline gpu::Card without(gpu::Card card, std::string_view pass) {
  std::erase(card.compiler.passes, pass);
  return card;
}

/// The statements may use the parameters `pointer` and `number`, and 1 KB of shared memory called `tile`.
inline Kernel lower_body(const gpu::Card& card, std::string_view body, const Options& options = {}) {
  const auto kernel =
      testing::kernel_from_body(body, ".param .u64 pointer, .param .u32 number", ".shared .align 16 .b8 tile[1024];");
  return lower(*kernel, card, options);
}

inline std::vector<Operation> operations_of(const Kernel& kernel) {
  std::vector<Operation> all;
  for (const Block& block : kernel.blocks) all.insert(all.end(), block.operations.begin(), block.operations.end());
  return all;
}

/// "add st | exit": the mnemonics, with a bar between blocks.
inline std::string mnemonics(const Kernel& kernel) {
  std::vector<std::string> blocks;
  for (const Block& block : kernel.blocks) {
    std::vector<std::string_view> names;
    names.reserve(block.operations.size());
    for (const Operation& operation : block.operations) names.push_back(operation.mnemonic);
    blocks.push_back(fmt::format("{}", fmt::join(names, " ")));
  }
  return fmt::format("{}", fmt::join(blocks, " | "));
}

inline std::size_t count_of(const Kernel& kernel, OperationClass kind) {
  return std::ranges::count(operations_of(kernel), kind, &Operation::kind);
}

}  // namespace warpsim::lower
