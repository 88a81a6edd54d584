#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "events/observer.hpp"
#include "gpu/card.hpp"
#include "results/profile.hpp"
#include "timing/code.hpp"
#include "timing/feed/trace.hpp"

namespace warpsim::timing {

/// The words of global memory that one block has lately read.
class ReadWords {
 public:
  void clear() { words_.clear(); }
  /// Notes the lanes' reads, and says which of them were of words that it held.
  LaneMask reread(const Addresses& access);

 private:
  std::vector<std::uint32_t> words_;  ///< A hash table, in which a word pushes out whichever had its place.
};

/// Turns the lanes' addresses into the entries of a warp's trace, and counts them in the profile.
class AccessRecorder {
 public:
  /// Whose access it is.
  struct Owner {
    Trace& trace;
    std::uint32_t warp_on_chip;  ///< Says where its local memory lies.
    ReadWords* block_reads;      ///< Null unless the block's rereading is of interest.
  };

  AccessRecorder(const gpu::Card& card, const Code& code, std::optional<results::Cause> without,
                 results::LaunchProfile& profile);

  void record(const Owner& owner, const events::Access& access);
  void record_texels(const Owner& owner, const events::Access& access);
  void record_spill(const Owner& owner, const AccessUser& spill, LaneMask lanes);

 private:
  void record_shared(const Owner& owner, Access entry, const Addresses& addresses, const lower::Access& how);
  void record_constant(const Owner& owner, Access entry, const Addresses& addresses);
  void record_global(const Owner& owner, Access entry, const Addresses& addresses);
  void record_local(const Owner& owner, Access entry, const Addresses& addresses);
  void record_as_staged(const Owner& owner, Access entry, const Addresses& addresses, LaneMask rereading);
  void append_streamed(Trace& trace, const Addresses& addresses);
  void finish_passes(Trace& trace, const Access& entry, const Addresses& addresses);
  void finish_transactions(Trace& trace, Access entry, const Addresses& addresses, std::uint32_t fewest);
  void count(OperationId operation, const Addresses& addresses, Passes cost, std::uint64_t bytes_moved);

  const gpu::Timing& timing_;
  const Code& code_;
  std::optional<results::Cause> without_;
  results::LaunchProfile& profile_;
  std::uint64_t warps_on_chip_;
  std::vector<std::uint32_t> sample_of_;  ///< For each operation, its place in the profile's `accesses`.
  std::uint64_t stream_;                  ///< Where the next access that --what-if has mended goes.
  std::uint32_t unstaged_bytes_ = 0;
};

}  // namespace warpsim::timing
