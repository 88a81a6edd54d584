#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/dim3.hpp"
#include "gpu/document.hpp"

namespace warpsim::gpu {

/// A member of enumerated type, with a name for each enumerator.
struct Choice {
  template <class Enum>
    requires std::is_same_v<std::underlying_type_t<Enum>, std::uint8_t>
  Choice(Enum* member, std::vector<std::string_view> enumerators)
      : index(reinterpret_cast<std::uint8_t*>(member)), names(std::move(enumerators)) {}

  std::uint8_t* index;
  std::vector<std::string_view> names;
};

/// The numbers that a key takes, ends included.
struct Bounds {
  double least = 0;
  double most = 0;
  bool power_of_two = false;
};

/// One key of a card's file, bound to the member that holds its value.
struct Key {
  using Member = std::variant<bool*, std::uint32_t*, std::uint64_t*, double*, std::string*, std::vector<std::string>*,
                              std::span<std::uint32_t>, Dim3*, Choice>;

  std::string name;
  Member member;
  Bounds bounds;
  std::string_view unit;
  std::string_view meaning;

  /// Throws an Error that says what the key takes.
  void set(const Entry& entry) const;
  Value get() const;
};

/// Collects keys a table at a time.
class KeyList {
 public:
  void table(std::string_view name) { prefix_ = std::string(name) + "."; }
  void add(std::string_view name, Key::Member member, Bounds bounds, std::string_view unit, std::string_view meaning);
  /// For what is not a number.
  void add(std::string_view name, Key::Member member, std::string_view meaning);

  std::vector<Key> keys;

 private:
  std::string prefix_;
};

}  // namespace warpsim::gpu
