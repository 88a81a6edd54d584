#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "events/observer.hpp"
#include "timing/code.hpp"
#include "timing/feed/addresses.hpp"

namespace warpsim::timing {

/// One operation's access, reduced to what its timing depends on.
struct Access {
  OperationId operation = 0;
  Route route = Route::None;
  events::AccessKind kind = events::AccessKind::Load;
  bool local = false;
  std::uint8_t lanes = 0;
  std::uint8_t lane_bytes = 0;  ///< Of a global or local access, as is the next.
  std::uint8_t l1_passes = 0;
  Passes passes;  ///< In shared or constant memory. Of a global atomic: the turns that its lanes take.
  std::uint32_t first_transaction = 0;
  std::uint32_t transactions = 0;
};

/// Operations that a warp issues one after another, with the same lanes.
struct Run {
  Range operations;
  LaneMask lanes = 0;
  std::uint32_t first_access = 0;
  std::uint32_t end_access = 0;
  bool ends_timed = false;  ///< Its last operation has not been executed yet: that happens when it issues.
  bool turns = false;       ///< Statement 3: the warp has left one side of a branch for the other.
};

/// What a warp has executed but not yet issued, and how far it has got in issuing it.
class Trace {
 public:
  void clear() {
    runs.clear();
    accesses.clear();
    transactions.clear();
    accesses_in_runs = 0;
    run_ = {};
    next_run_ = 0;
  }

  /// Moves on to the next operation; false if there is none.
  bool step() {
    if (run_.operations.first + 1 < run_.operations.end) {
      ++run_.operations.first;
      run_.turns = false;
      return true;
    }
    if (next_run_ == runs.size()) return false;
    run_ = runs[next_run_++];
    return true;
  }

  OperationId operation() const { return run_.operations.first; }
  LaneMask lanes() const { return run_.lanes; }
  bool turns() const { return run_.turns; }
  bool at_last() const { return run_.operations.first + 1 == run_.operations.end && next_run_ == runs.size(); }
  bool at_timed() const { return run_.ends_timed && at_last(); }

  /// The current operation's.
  std::span<const Access> current_accesses() { return take(operation(), run_.first_access, run_.end_access); }

  /// Those of a timed operation, with which the trace starts once it has been executed.
  std::span<const Access> opening_accesses(OperationId timed) const {
    std::uint32_t first = 0;
    return take(timed, first, accesses.size());
  }

  std::span<const Transaction> transactions_of(const Access& access) const {
    return {transactions.data() + access.first_transaction, access.transactions};
  }

  std::vector<Run> runs;
  std::vector<Access> accesses;  ///< Those of one run are in the order of its operations.
  std::vector<Transaction> transactions;
  std::uint32_t accesses_in_runs = 0;  ///< The rest belong to a run that is not complete yet.

 private:
  std::span<const Access> take(OperationId operation, std::uint32_t& first, std::uint32_t end) const {
    while (first < end && accesses[first].operation < operation) ++first;
    std::uint32_t last = first;
    while (last < end && accesses[last].operation == operation) ++last;
    return {accesses.data() + first, last - first};
  }

  Run run_;  ///< What is left of the current run.
  std::size_t next_run_ = 0;
};

}  // namespace warpsim::timing
