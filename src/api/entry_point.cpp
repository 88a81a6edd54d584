// A weak definition of every entry point, which a real one elsewhere replaces.
// The toolkit's headers stay out of this file: it declares the same names with other signatures.

#include "api/entry_point.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "api/refusal.hpp"

namespace warpsim::api {
namespace {

thread_local bool per_thread_default = false;

/// Every parameter of a stream-ordered call is an integer, a pointer or a structure of them. So six registers and a
/// stretch of the stack, longer than any call's, carry the arguments of whichever call it is.
using Word = std::uint64_t;
using StackArguments = std::array<Word, 16>;
using AnyCall = int(Word, Word, Word, Word, Word, Word, StackArguments);

class PerThreadDefault {
 public:
  PerThreadDefault() : before_(std::exchange(per_thread_default, true)) {}
  PerThreadDefault(const PerThreadDefault&) = delete;
  PerThreadDefault& operator=(const PerThreadDefault&) = delete;
  ~PerThreadDefault() { per_thread_default = before_; }

 private:
  bool before_;
};

}  // namespace

bool default_stream_is_per_thread() { return per_thread_default; }

void* find_entry_point(std::string_view name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return name.starts_with("cu") ? dlsym(library, std::string(name).c_str()) : nullptr;
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are CUDA's.
#define WARPSIM_FALLBACK(name) WARPSIM_API __attribute__((weak, no_sanitize_address)) int name
#define WARPSIM_PER_THREAD_CALL(name, plain)                                                     \
  WARPSIM_FALLBACK(name)(Word a, Word b, Word c, Word d, Word e, Word f, StackArguments stack) { \
    const PerThreadDefault scope;                                                                \
    return reinterpret_cast<AnyCall*>(reinterpret_cast<void*>(plain))(a, b, c, d, e, f, stack);  \
  }

#define WARPSIM_CALL(name) \
  WARPSIM_FALLBACK(name)() { return refuse_runtime_call(#name); }
#include "runtime.inc"
#undef WARPSIM_CALL

#define WARPSIM_CALL(name) \
  WARPSIM_FALLBACK(name)() { return refuse_driver_call(#name); }
#include "driver.inc"
#undef WARPSIM_CALL

#define WARPSIM_CALL(name) \
  WARPSIM_FALLBACK(name)() { return refuse_cublas_call(#name); }
#include "cublas.inc"
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace warpsim::api
