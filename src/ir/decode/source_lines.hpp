#pragma once

#include <map>
#include <string_view>

#include "ir/instruction.hpp"
#include "ptx/syntax.hpp"

namespace warpsim::ir {

class KernelBuilder;

/// Whether a file belongs to the CUDA toolkit, the host's compiler or an installed Python package.
bool is_toolkit_file(std::string_view path);

/// Follows a function's `.loc` directives to the innermost line of the user's own source.
class SourceLines {
 public:
  SourceLines(KernelBuilder& builder, const ptx::Outline& outline) : builder_(builder), outline_(outline) {}

  void advance(const ptx::Location& location);
  SourceLocation current() const { return current_; }

 private:
  SourceLocation locate(ptx::Position position);

  KernelBuilder& builder_;
  const ptx::Outline& outline_;
  std::map<std::uint32_t, SourceLocation> files_;
  std::map<ptx::Position, SourceLocation> latest_;  // what each position stood for when it was last named
  SourceLocation current_;
};

}  // namespace warpsim::ir
