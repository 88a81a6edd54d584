#include "api/loader/static_runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

#include "api/loader/elf_file.hpp"
#include "api/loader/route.hpp"

namespace warpsim::api {
namespace {

#define WARPSIM_ROUTE(name, definition) {warpsim_resolve_route, #name, #definition},
constinit Route routes_of_12[] = {
#include "runtime_12.inc"
};
constinit Route routes_of_13[] = {
#include "runtime_13.inc"
};

/// `movabs $route, %r11; jmp *(%r11)`. Entry points stand 16 bytes apart or more.
struct [[gnu::packed]] Jump {
  std::array<std::uint8_t, 2> load{0x49, 0xbb};
  Route* route;
  std::array<std::uint8_t, 3> jump{0x41, 0xff, 0x23};
};
static_assert(sizeof(Jump) == 13);

bool is_defined_function(const Elf64_Sym& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

bool defines(const SymbolTable& table, const char* name) {
  return std::ranges::any_of(table.symbols, [&](const Elf64_Sym& symbol) {
    return is_defined_function(symbol) && std::strcmp(table.name_of(symbol), name) == 0;
  });
}

/// The symbols that name the object's copy of the runtime: none if it has no copy.
SymbolTable runtime_symbols(std::string_view file) {
  SymbolTable table = find_symbol_table(file, SHT_SYMTAB);
  if (table.symbols.empty()) table = find_symbol_table(file, SHT_DYNSYM);  // a shared runtime under another name
  return defines(table, "cudaGetLastError") || defines(table, "__cudaRegisterFatBinary") ? table : SymbolTable{};
}

Route* find_route(std::span<Route> routes, std::string_view name) {
  if (!name.starts_with("cuda") && !name.starts_with("__cuda")) return nullptr;
  const auto route =
      std::ranges::lower_bound(routes, name, {}, [](const Route& each) { return std::string_view(each.name); });
  return route != routes.end() && route->name == name ? &*route : nullptr;
}

template <class Visit>
void for_each_entry_point(std::string_view file, const SymbolTable& table, std::span<Route> routes, Visit visit) {
  for (const Elf64_Sym& symbol : table.symbols) {
    Route* route = is_defined_function(symbol) ? find_route(routes, table.name_of(symbol)) : nullptr;
    if (route != nullptr && is_code(file, symbol.st_value, sizeof(Jump))) visit(symbol.st_value, route);
  }
}

}  // namespace

void redirect_runtime(const char* path, std::uintptr_t base) {
  const MappedFile file(path);
  const SymbolTable table = runtime_symbols(file.bytes());
  if (table.symbols.empty()) return;
  const std::span<Route> routes =
      defines(table, "cudaGetDeviceProperties_v2") ? std::span<Route>(routes_of_12) : std::span<Route>(routes_of_13);

  std::uintptr_t first = UINTPTR_MAX;
  std::uintptr_t end = 0;
  for_each_entry_point(file.bytes(), table, routes, [&](Elf64_Addr address, Route* /*route*/) {
    first = std::min(first, base + address);
    end = std::max(end, base + address + sizeof(Jump));
  });
  if (end == 0) return;
  first -= first % getpagesize();

  // None of the object's code has run yet, so it need not stay executable meanwhile.
  void* pages = reinterpret_cast<void*>(first);
  if (mprotect(pages, end - first, PROT_READ | PROT_WRITE) == 0) {
    for_each_entry_point(file.bytes(), table, routes, [&](Elf64_Addr address, Route* route) {
      const Jump jump{.route = route};
      std::memcpy(reinterpret_cast<void*>(base + address), &jump, sizeof jump);
    });
    if (mprotect(pages, end - first, PROT_READ | PROT_EXEC) == 0) return;
  }
  dprintf(STDERR_FILENO, "warpsim: cannot redirect the CUDA runtime in %s: %s; link it with `-cudart shared`\n", path,
          std::strerror(errno));
  _exit(1);
}

bool holds_stripped_runtime(const char* path) {
  // The runtime's table of error names survives stripping.
  constexpr std::string_view kErrorName = "cudaErrorCudartUnloading";
  const MappedFile file(path);
  return !file.bytes().empty() && find_symbol_table(file.bytes(), SHT_SYMTAB).symbols.empty() &&
         runtime_symbols(file.bytes()).symbols.empty() &&
         memmem(file.bytes().data(), file.bytes().size(), kErrorName.data(), kErrorName.size()) != nullptr;
}

}  // namespace warpsim::api
