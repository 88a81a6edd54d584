#include "api/loader/elf_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace warpsim::api {
namespace {

template <class T>
std::span<const T> array_at(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  if (offset > file.size() || count > (file.size() - offset) / sizeof(T) || offset % alignof(T) != 0) return {};
  return {reinterpret_cast<const T*>(file.data() + offset), count};
}

const Elf64_Ehdr* header_of(std::string_view file) {
  const auto header = array_at<Elf64_Ehdr>(file, 0, 1);
  const bool valid = !header.empty() && std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) == 0 &&
                     header[0].e_ident[EI_CLASS] == ELFCLASS64;
  return valid ? header.data() : nullptr;
}

}  // namespace

MappedFile::MappedFile(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  struct stat status{};
  void* start = fstat(file, &status) == 0 ? mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
  close(file);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

SymbolTable find_symbol_table(std::string_view file, Elf64_Word type) {
  const Elf64_Ehdr* header = header_of(file);
  if (header == nullptr) return {};
  const auto sections = array_at<Elf64_Shdr>(file, header->e_shoff, header->e_shnum);
  const auto table = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  const auto names = array_at<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  if (names.empty() || names.back() != '\0') return {};
  return {array_at<Elf64_Sym>(file, table->sh_offset, table->sh_size / sizeof(Elf64_Sym)),
          {names.data(), names.size()}};
}

bool is_code(std::string_view file, Elf64_Addr address, std::size_t size) {
  const Elf64_Ehdr* header = header_of(file);
  if (header == nullptr) return false;
  return std::ranges::any_of(array_at<Elf64_Phdr>(file, header->e_phoff, header->e_phnum), [&](const auto& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && address >= segment.p_vaddr &&
           size <= segment.p_filesz && address - segment.p_vaddr <= segment.p_filesz - size;
  });
}

}  // namespace warpsim::api
