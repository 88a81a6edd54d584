#pragma once

#include <elf.h>

#include <cstddef>
#include <span>
#include <string_view>

namespace warpsim::api {

/// A file mapped for reading; empty if it cannot be.
class MappedFile {
 public:
  explicit MappedFile(const char* path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

struct SymbolTable {
  std::span<const Elf64_Sym> symbols;
  std::string_view names;  ///< ends in a NUL

  const char* name_of(const Elf64_Sym& symbol) const {
    return symbol.st_name < names.size() ? names.data() + symbol.st_name : "";
  }
};

/// The table of this type, SHT_SYMTAB or SHT_DYNSYM. It is empty where the file has none, or a damaged one.
SymbolTable find_symbol_table(std::string_view file, Elf64_Word type);

/// Whether the bytes at this link-time address are all machine code.
bool is_code(std::string_view file, Elf64_Addr address, std::size_t size);

}  // namespace warpsim::api
