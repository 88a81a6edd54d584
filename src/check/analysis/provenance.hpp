#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/kernel.hpp"

namespace warpsim::check {

/// An array or other variable of the source. nvcc packs those of a function's frame into one PTX variable.
struct Object {
  std::uint32_t variable = 0;  ///< An index into Kernel::variables.
  std::uint64_t offset = 0;    ///< In that.
  std::uint64_t bytes = 0;
};

/// Which object each address is derived from, so that an index that runs into the next array is known for what it is.
/// It follows registers within a function, and gives up on an address that has been in memory or may be of two objects.
class Provenance {
 public:
  explicit Provenance(const ir::Kernel& kernel);

  std::optional<Object> object_of(const ir::Operand& address) const;

 private:
  /// An index into `objects_`, or one of these.
  using Source = std::int32_t;
  static constexpr Source kNotYet = -1;
  static constexpr Source kNumber = -2;  ///< Derived from no object.
  static constexpr Source kUnknown = -3;

  void find_frame_objects(const ir::Kernel& kernel);
  bool propagate(const ir::Kernel& kernel);
  Source source_of(const ir::Operand& operand) const;
  Source result_of(const ir::Instruction& instruction) const;
  static Source either(Source a, Source b);
  static Source sum(Source a, Source b);

  std::vector<Object> objects_;        ///< First one for each whole variable.
  std::vector<Source> frame_objects_;  ///< For each pc: the object whose address it takes, or kNotYet.
  std::vector<Source> registers_;
};

}  // namespace warpsim::check
