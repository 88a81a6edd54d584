#pragma once

// Writes LLVM's assembly language. Text is the key of the disk cache, and keeps LLVM's headers out of the build.

#include <fmt/core.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "jit/shape.hpp"

namespace warpsim::jit {

/// A value in all lanes. Floats are held as integers too.
struct Value {
  Shape shape;
  unsigned bits = 32;
  /// Uniform and Varying: the same name twice. Affine: what lanes 0 and 16 hold, or would hold if they were active.
  std::array<std::string, 2> names;
  /// A single-precision result whose NaNs are still the host's. Arithmetic does not care; all else must `settle` it.
  bool has_host_nans = false;
  std::optional<std::int64_t> constant;
};

/// The types and constants of one operation, which works on either scalars or vectors.
struct Types {
  bool is_vector = false;

  std::string of(std::string_view element) const;
  std::string integer(unsigned bits) const { return of(fmt::format("i{}", bits)); }
  std::string real(unsigned bits) const { return of(bits == 32 ? "float" : "double"); }
  std::string constant(unsigned bits, std::int64_t value) const;
};

class Builder {
 public:
  using Names = std::vector<std::string>;
  using Operation = std::function<std::string(Types, const Names&)>;

  /// Writes an instruction, and returns the name of its result.
  template <class... Args>
  std::string let(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fresh("%v");
    line("{} = {}", name, fmt::format(format, std::forward<Args>(args)...));
    return name;
  }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  std::string fresh(std::string_view prefix) { return fmt::format("{}{}", prefix, names_++); }

  /// Applies an operation that treats each lane alone: once or twice to scalars if that will do, else to vectors.
  Value apply(unsigned result_bits, const std::vector<Value>& operands, const Operation& operation);

  /// The value as a vector of 32 lanes.
  std::string spread(const Value& value);
  /// The value in a shape that `join` gave for its own.
  Value reshape(const Value& value, Shape shape);
  /// Gives the value the card's NaNs.
  Value settle(const Value& value);

  std::string text;

 private:
  std::string splat(unsigned lanes, std::string_view type, std::string_view scalar);

  unsigned names_ = 0;
};

Value uniform(unsigned bits, const std::string& name);
Value varying(unsigned bits, const std::string& name);
Value immediate(unsigned bits, std::int64_t value);

/// `<COUNT x TYPE> <TYPE element(0), ...>`
std::string vector_constant(unsigned count, std::string_view type,
                            const std::function<std::int64_t(unsigned)>& element);

}  // namespace warpsim::jit
