#pragma once

#include "exec/isa/families.hpp"

namespace warpsim::exec::isa {

/// One lane's hold on an `mbarrier` object in shared memory. A phase completes when neither arrivals nor bytes are due.
class Mbarrier {
 public:
  /// What the object's eight bytes hold, and the token that an arrival returns.
  struct State {
    U64 phase : 1;
    U64 expected : 20;  ///< Arrivals that each phase starts with.
    U64 pending : 20;
    S64 bytes : 23;  ///< Negative while transfers are ahead of their announcement.
  };

  /// Throws a Fault unless the address leads to shared memory of the cluster.
  Mbarrier(const Step& step, WarpState& warp, unsigned lane, ir::Space space, U64 address);

  State state() const;
  void initialise(U32 count);
  void invalidate();
  void expect_bytes(U32 bytes);
  void complete_bytes(U32 bytes);
  void drop(U32 count);
  void arrive(U32 count);
  bool has_completed(U64 phase);

 private:
  void store(State state);
  void advance(State state);
  void tell(events::MbarrierAction action) const;

  const Step& step_;
  WarpState& warp_;
  unsigned lane_;
  SharedPlace place_;
};

}  // namespace warpsim::exec::isa
