#include "api/loader/route.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>

// No call of the runtime takes a floating-point argument, so the six integer registers are all there is to keep.
asm(R"(
  .pushsection .text
  .globl warpsim_resolve_route
  .hidden warpsim_resolve_route
  .type warpsim_resolve_route, @function
warpsim_resolve_route:
  .cfi_startproc
  .irp saved, rdi, rsi, rdx, rcx, r8, r9, r11
  push %\saved
  .cfi_adjust_cfa_offset 8
  .endr
  mov %r11, %rdi
  call warpsim_find_destination
  .irp saved, r11, r9, r8, rcx, rdx, rsi, rdi
  pop %\saved
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *(%r11)
  .cfi_endproc
  .popsection
)");

namespace warpsim::api {

Path own_library(const char* file_name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_library), &self);
  const char* slash = std::strrchr(self.dli_fname, '/');
  const int folder_length = slash != nullptr ? static_cast<int>(slash + 1 - self.dli_fname) : 0;
  Path path;
  std::snprintf(path.data(), path.size(), "%.*s%s", folder_length, self.dli_fname, file_name);
  return path;
}

extern "C" void warpsim_find_destination(Route* route) {
  // The loader lives in a namespace of its own, and the device belongs in the program's.
  void* library = dlmopen(LM_ID_BASE, own_library("libcuda.so.1").data(), RTLD_LAZY);
  void* definition = library != nullptr ? dlsym(library, route->definition) : nullptr;
  if (definition == nullptr) {
    dprintf(STDERR_FILENO, "warpsim: cannot reach %s: %s; `warpsim doctor` checks the installation\n", route->name,
            dlerror());
    _exit(1);
  }
  std::atomic_ref(route->destination).store(reinterpret_cast<void (*)()>(definition), std::memory_order_release);
}

}  // namespace warpsim::api
