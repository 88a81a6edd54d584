#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "ptx/unit.hpp"

// From whatever a program hands to CUDA to its PTX. Where there are several targets, `architecture` (90 for sm_90)
// picks the nearest that is not newer, or failing that the oldest. A malformed image is an Error.
namespace warpsim::ptx {

/// The image is sound, but holds machine code alone. The message says how to build it with PTX.
class NoPtxError : public Error {
 public:
  using Error::Error;
};

/// `image` is PTX text, a fatbin, a cubin, a host object file or an archive of those.
std::vector<Unit> read_units(std::string_view image, unsigned architecture);

/// The same for an image of unstated size, as cuModuleLoadData gets it, or for the wrapper that
/// __cudaRegisterFatBinary gets. The wrapper of a separately compiled program gives all the units that were linked.
std::vector<Unit> read_units_at(const void* image, unsigned architecture);

/// One image that holds all the units, and that both functions above read back.
std::string pack_units(const std::vector<Unit>& units);

}  // namespace warpsim::ptx
