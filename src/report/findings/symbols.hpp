#pragma once

#include <map>
#include <memory>
#include <string>

#include "results/finding.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace warpsim::report {

/// Finds the functions and lines of host stacks, in the symbols and debug information of the objects on disk.
class HostSymbols {
 public:
  /// Names the frames, and drops those that tell the user nothing: nvcc's launch stubs, and whatever called `main`.
  void resolve(results::HostTrace& trace);

 private:
  struct Object {
    std::shared_ptr<Dwfl> session;
    Dwfl_Module* module = nullptr;  ///< Null if the file cannot be read.
  };

  void resolve(results::HostFrame& frame);
  const Object& open(const std::string& path);

  std::map<std::string, Object> objects_;
};

}  // namespace warpsim::report
