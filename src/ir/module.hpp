#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/kernel.hpp"
#include "ptx/unit.hpp"

namespace warpsim::ir {

/// An address inside a variable's initial value.
struct Relocation {
  std::uint64_t offset = 0;
  std::uint8_t bytes = 8;
  std::uint8_t shift = 0;                 // in bits, for an address that is stored a byte at a time
  std::optional<std::uint32_t> variable;  // an index into Module::variables(); none for a function
  std::uint64_t addend = 0;               // for a function, its whole address
};

/// A variable in global or constant memory, whether declared inside a function or outside.
struct ModuleVariable {
  std::string name;
  Space space = Space::Global;
  bool managed = false;
  std::uint64_t bytes = 0;
  std::uint32_t alignment = 1;
  std::vector<std::byte> initial;  // the first bytes; the rest are zero
  std::vector<Relocation> relocations;

  /// Writes `initial` and the relocations over `memory`, which is `bytes` long and holds zeros. `addresses` has the
  /// device address of each of the module's variables.
  void initialise(std::span<std::byte> memory, std::span<const std::uint64_t> addresses) const;
};

/// Units of PTX, linked. Loading reads only their declarations; a kernel is decoded when it is first asked for.
/// Any thread may call any method.
class Module {
 public:
  /// Throws an Error that names the line of a malformed declaration, or a symbol that is defined twice.
  explicit Module(std::vector<ptx::Unit> units);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  std::span<const ModuleVariable> variables() const;
  std::optional<std::size_t> find_variable(std::string_view name) const;

  std::span<const std::string> kernel_names() const;
  std::optional<std::size_t> find_kernel(std::string_view name) const;

  /// The kernel that a device pointer (Function::address) stands for, as in a launch from the device.
  std::optional<std::size_t> find_kernel_at(std::uint64_t address) const;

  /// Throws an Error that names the instruction and its line if the kernel is malformed or unsupported; other kernels
  /// are not affected. The kernel may outlive the module.
  std::shared_ptr<const Kernel> kernel(std::size_t index) const;

  std::span<const ptx::Unit> units() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpsim::ir
