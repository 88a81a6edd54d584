#pragma once

// What libwarpsim_llvm.so offers. It is for one thread at a time.

#include <string>
#include <string_view>

namespace warpsim::jit {

/// Each throws a std::runtime_error with LLVM's message.
struct Plugin {
  /// From LLVM's assembly language to an object file, for a processor such as "x86-64-v3".
  std::string (*compile)(const std::string& module, const char* processor);
  /// Links an object file into the process for good, and returns the address of one of its functions.
  void* (*link)(std::string_view object, const char* function);
};

inline constexpr const char* kPluginFile = "libwarpsim_llvm.so";
inline constexpr const char* kPluginSymbol = "warpsim_llvm_plugin";

}  // namespace warpsim::jit
