#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace warpsim::testing {

/// A module of the declarations, for sm_90 unless they begin with their own `.version`.
inline std::shared_ptr<ir::Module> module_from_ptx(std::string_view declarations) {
  const bool has_header = declarations.find(".version") != std::string_view::npos;
  std::string text = has_header ? "" : ".version 9.0 .target sm_90 .address_size 64 ";
  text += declarations;
  return std::make_shared<ir::Module>(std::vector<ptx::Unit>{{.text = std::move(text)}});
}

/// The first kernel of the declarations.
inline std::shared_ptr<const ir::Kernel> kernel_from_ptx(std::string_view declarations) {
  return module_from_ptx(declarations)->kernel(0);
}

/// A kernel `test` around the statements, which need no `ret`. They may use the registers %p (pred), %h (b16),
/// %r (b32), %d (b64), %q (b128), %f (f32) and %fd (f64), each numbered 0 to 99. Line 1 is the body's first.
inline std::shared_ptr<const ir::Kernel> kernel_from_body(std::string_view body, std::string_view parameters = "",
                                                          std::string_view declarations = "") {
  return kernel_from_ptx(std::string(declarations) + " .visible .entry test(" + std::string(parameters) +
                         ") { .reg .pred %p<100>; .reg .b16 %h<100>; .reg .b32 %r<100>; .reg .b64 %d<100>;"
                         " .reg .b128 %q<100>; .reg .f32 %f<100>; .reg .f64 %fd<100>; " +
                         std::string(body) + "\n}");
}

}  // namespace warpsim::testing
