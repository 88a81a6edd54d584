#pragma once

#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "exec/launch.hpp"
#include "memory/address_space.hpp"
#include "support/kernels.hpp"

namespace warpsim::testing {

/// A kernel on the engine alone, with one array of words in global memory. Its body starts with the array's address
/// in %d0, the thread's index in its block in %r0 and in a one-dimensional grid in %r1, and that word's address in %d1.
class Rig {
 public:
  static constexpr std::size_t kWords = 1 << 14;

  explicit Rig(std::string_view body, std::string_view declarations = "", exec::CpuLevel level = exec::host_cpu_level())
      : kernel_(kernel_from_body(std::string(kPrologue) + std::string(body), ".param .u64 words", declarations)),
        program_(*kernel_, {}, level),
        address_(memory().allocate(kWords * sizeof(std::uint32_t))) {
    std::memset(words().data(), 0, words().size_bytes());
    launch.program = &program_;
    launch.block = {32};
    launch.parameters = std::as_bytes(std::span(&address_, 1));
    launch.memory = &memory();
  }

  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { memory().free(address_); }

  /// Returns the first words.
  std::vector<std::uint32_t> run(std::size_t count = 32) {
    exec::run_grid(launch, options);
    return {words().begin(), words().begin() + count};
  }

  std::span<std::uint32_t> words() const { return {memory::host_pointer<std::uint32_t>(address_), kWords}; }

  exec::Launch launch;
  exec::RunOptions options;

 private:
  static constexpr std::string_view kPrologue =
      "ld.param.u64 %d0, [words]; mov.u32 %r0, %tid.x; mov.u32 %r98, %tid.y; mov.u32 %r99, %ntid.x;"
      "mad.lo.u32 %r0, %r98, %r99, %r0; mov.u32 %r98, %ntid.y; mul.lo.u32 %r99, %r98, %r99; mov.u32 %r98, %ctaid.x;"
      "mad.lo.u32 %r1, %r98, %r99, %r0; mad.wide.u32 %d1, %r1, 4, %d0; ";

  static memory::AddressSpace& memory() {
    static memory::AddressSpace space;
    return space;
  }

  std::shared_ptr<const ir::Kernel> kernel_;
  exec::Program program_;
  std::uint64_t address_;
};

/// `function(0)` to `function(count - 1)`
template <class Function>
std::vector<std::uint32_t> tabulate(std::uint32_t count, Function function) {
  std::vector<std::uint32_t> values(count);
  for (std::uint32_t n = 0; n < count; ++n) values[n] = function(n);
  return values;
}

}  // namespace warpsim::testing
