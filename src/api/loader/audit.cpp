// The dynamic linker's audit interface (rtld-audit(7)). LD_AUDIT brings this library into every process under warpsim,
// where it hears of each object before any of that object's code runs.

#include <link.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string_view>

#include "api/loader/compilers.hpp"
#include "api/loader/route.hpp"
#include "api/loader/static_runtime.hpp"

namespace warpsim::api {
namespace {

struct Replacement {
  std::string_view theirs;  ///< a file name, which more numbers may follow
  const char* ours;
};

constexpr std::array kReplacements = {
    Replacement{"libcuda.so", "libcuda.so.1"},         Replacement{"libcudart.so.12", "libcudart.so.12"},
    Replacement{"libcudart.so.13", "libcudart.so.13"}, Replacement{"libcublas.so.12", "libcublas.so.12"},
    Replacement{"libcublas.so.13", "libcublas.so.13"},
};

std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

const char* replacement_for(std::string_view file_name) {
  if (file_name == "libcudart.so") return "libcudart.so.13";
  if (file_name == "libcublas.so") return "libcublas.so.13";
  for (const auto& [theirs, ours] : kReplacements) {
    if (file_name.starts_with(theirs) && (file_name.size() == theirs.size() || file_name[theirs.size()] == '.')) {
      return ours;
    }
  }
  return nullptr;
}

bool is_program(const link_map& object) { return *object.l_name == '\0'; }

const char* path_of(const link_map& object) { return is_program(object) ? "/proc/self/exe" : object.l_name; }

/// A sanitizer's runtime calls `dlopen` for others, most likely for the program.
const link_map* behind_any_sanitizer(const link_map* object) {
  const std::string_view file_name = file_name_of(object->l_name);
  if (!file_name.starts_with("libasan.") && !file_name.starts_with("libtsan.")) return object;
  while (object->l_prev != nullptr) object = object->l_prev;
  return object;
}

bool is_ours(const link_map& object) {
  const char* ours = replacement_for(file_name_of(object.l_name));
  return ours != nullptr && object.l_name == std::string_view(own_library(ours).data());
}

/// A runtime that we could not redirect is about to ask the driver for NVIDIA's private interface, and will fail.
/// A library may be one that the program can do without.
void report_stripped_runtime(const link_map& object) {
  dprintf(STDERR_FILENO,
          "warpsim: %s holds a copy of the CUDA runtime with its symbols stripped, which warpsim cannot redirect; "
          "keep the symbols (no `strip`, no `-s`), or link it with `-cudart shared`\n",
          is_program(object) ? program_invocation_name : object.l_name);
  if (is_program(object)) _exit(1);
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

/// Sees a name before any search, so neither RPATH nor a full path gets past it.
extern "C" char* la_objsearch(const char* name, std::uintptr_t* cookie, unsigned flag) {
  const char* ours = flag == LA_SER_ORIG ? replacement_for(file_name_of(name)) : nullptr;
  if (ours == nullptr) return const_cast<char*>(name);

  const link_map& asker = *behind_any_sanitizer(reinterpret_cast<const link_map*>(*cookie));
  if (name == std::string_view("libcuda.so.1") && holds_stripped_runtime(path_of(asker)))
    report_stripped_runtime(asker);
  static Path path;  // the linker holds its lock until it has used the name
  path = own_library(ours);
  return path.data();
}

extern "C" unsigned la_objopen(link_map* object, Lmid_t /*lmid*/, std::uintptr_t* /*cookie*/) {
  if (!is_ours(*object)) redirect_runtime(path_of(*object), object->l_addr);
  return LA_FLG_BINDFROM | (is_compiler_library(file_name_of(object->l_name)) ? LA_FLG_BINDTO : 0);
}

extern "C" std::uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, std::uintptr_t* /*user*/,
                                       std::uintptr_t* /*definer*/, unsigned* /*flags*/, const char* name) {
  return bind_compiler_symbol(name, symbol->st_value);
}

#pragma GCC visibility pop

}  // namespace warpsim::api
