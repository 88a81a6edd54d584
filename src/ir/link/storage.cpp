#include "ir/link/storage.hpp"

#include <algorithm>
#include <bit>

#include "base/rounding.hpp"
#include "ir/vocabulary.hpp"
#include "ptx/limits.hpp"

namespace warpsim::ir {

Type type_of(const ptx::Declaration& declaration) {
  if (const auto type = type_named(declaration.type)) return *type;
  const char* hint = declaration.type.ends_with("ref") ? ": use a texture or surface object" : "";
  throw ptx::LineError(declaration.line, "the type `.{}` of `{}` is not supported{}", declaration.type,
                       declaration.name, hint);
}

Variable variable_of(const ptx::Declaration& declaration) {
  const std::uint32_t element = bytes_of(type_of(declaration)) * declaration.vector_width;
  Variable variable{.name = std::string(declaration.name),
                    .space = static_cast<Space>(meaning_of(declaration.space).value_or(Meaning{}).value),
                    .bytes = element,
                    .alignment = declaration.alignment != 0 ? declaration.alignment : element};
  for (const std::uint64_t extent : declaration.dimensions) {
    if (__builtin_mul_overflow(variable.bytes, extent, &variable.bytes) || variable.bytes > ptx::kMaxVariableBytes) {
      throw ptx::LineError(declaration.line, "`{}` is larger than the limit of {} GiB", declaration.name,
                           ptx::kMaxVariableBytes >> 30);
    }
  }
  return variable;
}

void place(Variable& variable, std::uint32_t& top) {
  variable.offset = round_up(top, variable.alignment);
  if (variable.offset + variable.bytes > ptx::kMaxSpaceBytes) {
    throw Error("`{}` takes {} memory past the limit of {} MiB", variable.name, name_of(variable.space),
                ptx::kMaxSpaceBytes >> 20);
  }
  top = variable.offset + variable.bytes;
}

std::uint64_t bits_as(const ptx::Constant& constant, Type type) {
  const unsigned width = bits_of(type);
  if (type == Type::Pred) return static_cast<std::uint64_t>(constant.bits != 0);
  if (constant.is_integer() && type != Type::F32 && type != Type::F64) {
    return width >= 64 ? constant.bits : constant.bits & ((std::uint64_t{1} << width) - 1);
  }
  if (width == 32 && constant.kind == ptx::Constant::Kind::Single) return constant.bits;  // keeps a NaN's payload
  if (width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(constant.as_double()));
  if (width == 64) return std::bit_cast<std::uint64_t>(constant.as_double());
  throw Error("a floating-point constant cannot be of type .{}", name_of(type));
}

}  // namespace warpsim::ir
