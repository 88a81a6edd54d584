#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "check/analysis/idioms.hpp"
#include "check/analysis/manner.hpp"
#include "check/analysis/provenance.hpp"
#include "check/shadow/shadow.hpp"
#include "ir/kernel.hpp"
#include "ir/liveness.hpp"

namespace warpsim::check {

/// The instruction that a Record comes from. Those of one source line and manner share one, so that an unrolled loop
/// leaves no more records than a rolled one.
struct Origin {
  Manner manner;
  ir::Pc pc = 0;
  const ir::Kernel* kernel = nullptr;  ///< Null for a copy or a memset.
};

class Origins {
 public:
  OriginId id_of(const Origin& origin);
  const Origin& operator[](OriginId id) const { return origins_[id]; }

 private:
  std::vector<Origin> origins_;
  std::map<std::tuple<const ir::Kernel*, std::uint32_t, std::uint32_t, Manner>, OriginId> ids_;
};

/// What is known of one access of an instruction before any thread makes it.
struct AccessFacts {
  Manner manner;
  OriginId origin = 0;
  std::optional<Object> object;
  bool is_plain = false;       ///< Weak, done when it is issued, and each lane's own.
  bool must_align = false;     ///< To its size.
  bool in_toolkit = false;     ///< Its origin is then the call that led to it.
  bool is_call_frame = false;  ///< It passes an argument or a result.
};

/// Whether a barrier instruction gives no count of threads, and so waits for all that have not exited.
inline bool is_for_whole_block(const ir::Instruction& barrier) {
  return barrier.sources.size() == (barrier.opcode == ir::Opcode::BarrierRed ? 2 : 1);
}

/// Whether an instruction has a line of the user's own source. The device library's functions have no lines at all.
inline bool is_users(const ir::Instruction& instruction) {
  return instruction.location.known() && !instruction.location.in_toolkit;
}

/// The analyses of a kernel, made once for all its launches. It keeps the kernel alive for the Origins.
class KernelFacts {
 public:
  KernelFacts(std::shared_ptr<const ir::Kernel> kernel, Origins& origins);

  const ir::Kernel& kernel() const { return *kernel_; }
  const Idioms& idioms() const { return idioms_; }
  const ir::Liveness& liveness();

  const AccessFacts& of(const events::Access& access) {
    std::unique_ptr<AccessFacts>& facts = accesses_[2 * access.site.pc + (access.kind == events::AccessKind::Load)];
    if (!facts) [[unlikely]]
      facts = std::make_unique<AccessFacts>(examine(access.site.pc, access.kind));
    return *facts;
  }

  /// Whether a thread that has run `from` can come to `to` without returning.
  bool leads_to(ir::Pc from, ir::Pc to);

  /// Whether it calls a function of the device's that may write through a pointer, unobserved.
  bool has_unseen_writes() const { return has_unseen_writes_; }

 private:
  AccessFacts examine(ir::Pc pc, events::AccessKind kind);

  std::shared_ptr<const ir::Kernel> kernel_;
  Origins& origins_;
  Idioms idioms_;
  Provenance provenance_;
  std::optional<ir::Liveness> liveness_;
  std::vector<std::unique_ptr<AccessFacts>> accesses_;  ///< Two for each pc, since a copy both writes and reads.
  std::map<ir::BlockId, std::vector<bool>> reachable_;
  bool has_unseen_writes_;
};

}  // namespace warpsim::check
