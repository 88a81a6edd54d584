#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "gpu/card.hpp"
#include "results/profile.hpp"
#include "timing/simulate.hpp"

namespace warpsim::timing {

/// A launch of a few lines of PTX. They find the thread's index in %r0, the block's in %r1, the thread's place in the
/// grid in %r2, a zeroed buffer's address in %d0, and a texture over that buffer in %d1; `tile` is shared memory.
/// Whatever they leave in %r9 or %f1 to %f4 is kept alive.
struct Bench {
  std::string body;
  std::uint32_t blocks = 1;
  std::uint32_t threads = 32;
  std::uint32_t shared_bytes = 0;
  std::uint32_t cluster = 1;
  std::string card = "g80";
  std::vector<std::string> set;
  Options options;
};

struct Outcome : results::LaunchProfile {
  std::vector<std::uint32_t> words;  ///< The start of the buffer, afterwards.

  /// Over the operations of one role.
  results::OperationCounts total(results::Role role) const;
  std::uint64_t issues() const;
  /// The most blocks that were on SM 0 at once. It needs `options.spans`.
  unsigned most_resident_blocks() const;
};

Outcome run(const Bench& bench);

Bench with(Bench bench, const std::string& setting);
Bench without(Bench bench, results::Cause cause);

std::string repeat(const std::string& statements, unsigned times);

/// The statements in a loop that counts in %r8.
std::string loop(const std::string& statements, unsigned rounds);

/// What one more copy of the bench's body costs, once everything is warm.
double cycles_each(Bench bench);

MATCHER_P2(within_share, expected, share, "") { return std::abs(arg - expected) <= share * expected; }

inline auto near(double expected, double share = 0.02) { return within_share(expected, share); }

// Statements that the tests share.
inline const std::string kMultiplyAdd = "fma.rn.f32 %f1, %f1, %f1, %f1;";
inline const std::string kLogarithm = "lg2.approx.ftz.f32 %f2, %f2;";

/// Leaves in %d2 the address of word `index * stride + offset` of the buffer.
std::string address_of_word(const std::string& index, unsigned stride = 1, unsigned offset = 0);

}  // namespace warpsim::timing
