#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/decode/kernel_builder.hpp"
#include "ptx/syntax.hpp"

namespace warpsim::ir {

/// The names that a function's code can see, and its frame. A register or a variable enters the kernel on first use.
class Scopes {
 public:
  Scopes(KernelBuilder& builder, std::uint32_t unit, std::uint32_t function);

  void open();
  void close();

  /// The arguments must outlive the scope.
  void declare(const ptx::Declaration& declaration);
  void declare(const ptx::Targets& targets);
  void declare_label(std::string_view name, std::uint32_t number);

  /// Declares a kernel's parameter.
  void declare_parameter(const ptx::Declaration& declaration);

  /// Adds a variable for a call's argument or result to the frame, until the scope closes. Returns its index.
  std::uint32_t add_call_variable(Variable variable);

  /// Appends what the name stands for: several operands for a vector register or a list of targets.
  void resolve(std::string_view name, std::vector<Operand>& operands);

  /// The function of that name, if no inner name hides it.
  const Symbol* find_function(std::string_view name) const;

  /// Gives the frame's variables their final offsets, once all the code has been seen.
  void finish_frame();

 private:
  struct Binding {
    const ptx::Declaration* declaration = nullptr;
    const ptx::Targets* targets = nullptr;
    std::uint32_t number = 0;                 // a label's, or a declaration's among the function's
    std::optional<std::uint32_t> variable{};  // once in the kernel
  };

  struct Scope {
    std::unordered_map<std::string_view, Binding> names;
    std::unordered_map<std::string_view, Binding> ranges;  // `%r<8>` under "%r"
    std::uint32_t call_bytes_outside = 0;
  };

  Binding& bind(std::string_view name, Binding binding);
  std::pair<Binding*, std::uint32_t> find(std::string_view name);
  void resolve_register(const Binding& binding, std::uint32_t number, std::string_view name,
                        std::vector<Operand>& operands);
  void resolve_outer(std::string_view name, std::vector<Operand>& operands);
  std::uint32_t use_variable(Binding& binding);

  KernelBuilder& builder_;
  std::uint32_t unit_;
  std::uint32_t function_;
  std::vector<Scope> scopes_;
  std::uint32_t declarations_ = 0;
  std::unordered_map<std::uint64_t, RegisterId> registers_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> locals_;  // declaration's number, variable
  std::vector<std::uint32_t> call_variables_;
  std::uint32_t call_bytes_ = 0;
};

}  // namespace warpsim::ir
