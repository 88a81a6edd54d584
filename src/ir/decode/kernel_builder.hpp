#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/graph.hpp"
#include "ir/kernel.hpp"
#include "ir/link/linker.hpp"

namespace warpsim::ir {

/// Throws an Error that says where the fault is.
Kernel build_kernel(const Linker& linker, const Symbol& entry);

/// Gathers into one kernel the functions and variables that its code names, as the code is decoded.
class KernelBuilder {
 public:
  explicit KernelBuilder(const Linker& linker) : linker_(linker) {}

  Kernel build(const Symbol& entry);

  const Linker& linker() const { return linker_; }
  Kernel& kernel() { return kernel_; }

  /// Each returns an index into the kernel's table, and adds to the table on first use.
  std::uint32_t use_function(const Symbol& function);
  std::uint32_t use_variable(const Symbol& variable);
  std::uint32_t use_file(const std::string& path);
  std::uint32_t add_variable(Variable variable);

  /// Has the callee decoded in its turn.
  void add_call(std::uint32_t caller, const Symbol& callee);

 private:
  void place_shared_variables();
  void analyse_calls();

  const Linker& linker_;
  Kernel kernel_;
  std::vector<const Symbol*> to_decode_;
  Graph calls_;
  std::unordered_map<const Symbol*, std::uint32_t> functions_;
  std::unordered_map<const char*, std::uint32_t> variables_;                   // by where the name stands in the text
  std::vector<std::tuple<std::uint32_t, const char*, std::uint32_t>> shared_;  // unit, place in it, variable
};

}  // namespace warpsim::ir
