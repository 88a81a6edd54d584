#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "results/finding.hpp"

namespace warpsim::check {

/// The calls that led a host thread into CUDA. It is cheap to take, and is only described if a finding needs it.
class HostStack {
 public:
  static HostStack here();

  /// Without warpsim's own frames.
  results::HostTrace trace(std::string title, std::string action = {}) const;

  /// Equal for the same chain of calls.
  std::uint64_t hash() const;

 private:
  std::vector<void*> return_addresses_;
};

}  // namespace warpsim::check
