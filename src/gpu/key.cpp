#include "gpu/key.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>

#include "base/error.hpp"

namespace warpsim::gpu {
namespace {

/// Stores a value in a member of any type, or says what would have been right.
class Assignment {
 public:
  Assignment(const Key& key, const Entry& entry) : key_(key), entry_(entry) {}

  void operator()(bool* member) const { *member = as<bool>("true or false"); }
  void operator()(std::string* member) const { *member = as<std::string>("a string"); }
  void operator()(std::vector<std::string>* member) const { *member = as<std::vector<std::string>>("a list of names"); }

  void operator()(double* member) const {
    const std::string wanted = "a number " + range();
    *member = as<double>(wanted);
    if (!within(*member)) refuse(wanted);
  }

  template <std::unsigned_integral T>
  void operator()(T* member) const {
    const std::string wanted = (key_.bounds.power_of_two ? "a power of two " : "a whole number ") + range();
    *member = static_cast<T>(whole(as<double>(wanted), wanted));
  }

  void operator()(std::span<std::uint32_t> members) const {
    const std::string wanted = fmt::format("a list of {} whole numbers {}", members.size(), range());
    const auto numbers = as<std::vector<double>>(wanted);
    if (numbers.size() != members.size()) refuse(wanted);
    for (std::size_t i = 0; i < members.size(); ++i) members[i] = whole(numbers[i], wanted);
  }

  void operator()(Dim3* member) const {
    std::array<std::uint32_t, 3> sides{};
    (*this)(std::span<std::uint32_t>(sides));
    *member = {sides[0], sides[1], sides[2]};
  }

  void operator()(const Choice& choice) const {
    const std::string wanted = fmt::format("one of {}", fmt::join(choice.names, ", "));
    const auto found = std::ranges::find(choice.names, as<std::string>(wanted));
    if (found == choice.names.end()) refuse(wanted);
    *choice.index = found - choice.names.begin();
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw Error("{}: {} must be {}, not {}", entry_.origin, key_.name, wanted, spell(entry_.value));
  }

  template <class T>
  T as(std::string_view wanted) const {
    const T* value = std::get_if<T>(&entry_.value);
    if (value == nullptr) refuse(wanted);
    return *value;
  }

  std::string range() const {
    const std::string unit = key_.unit.empty() ? "" : fmt::format(" ({})", key_.unit);
    return fmt::format("from {} to {}{}", key_.bounds.least, key_.bounds.most, unit);
  }

  bool within(double number) const { return number >= key_.bounds.least && number <= key_.bounds.most; }

  std::uint64_t whole(double number, std::string_view wanted) const {
    if (!within(number) || number != std::floor(number)) refuse(wanted);
    const auto result = static_cast<std::uint64_t>(number);
    if (key_.bounds.power_of_two && !std::has_single_bit(result)) refuse(wanted);
    return result;
  }

  const Key& key_;
  const Entry& entry_;
};

struct Reading {
  Value operator()(const bool* member) const { return *member; }
  Value operator()(const std::uint32_t* member) const { return static_cast<double>(*member); }
  Value operator()(const std::uint64_t* member) const { return static_cast<double>(*member); }
  Value operator()(const double* member) const { return *member; }
  Value operator()(const std::string* member) const { return *member; }
  Value operator()(const std::vector<std::string>* member) const { return *member; }
  Value operator()(std::span<std::uint32_t> list) const { return std::vector<double>(list.begin(), list.end()); }
  Value operator()(const Dim3* size) const { return std::vector{1.0 * size->x, 1.0 * size->y, 1.0 * size->z}; }
  Value operator()(const Choice& choice) const { return std::string(choice.names[*choice.index]); }
};

}  // namespace

void Key::set(const Entry& entry) const { std::visit(Assignment(*this, entry), member); }

Value Key::get() const { return std::visit(Reading{}, member); }

void KeyList::add(std::string_view name, Key::Member member, Bounds bounds, std::string_view unit,
                  std::string_view meaning) {
  keys.push_back({prefix_ + std::string(name), std::move(member), bounds, unit, meaning});
}

void KeyList::add(std::string_view name, Key::Member member, std::string_view meaning) {
  add(name, std::move(member), {}, "", meaning);
}

}  // namespace warpsim::gpu
