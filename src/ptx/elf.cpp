#include "ptx/elf.hpp"

#include <elf.h>

#include <algorithm>

#include "ptx/bytes.hpp"
#include "ptx/source_lines.hpp"

namespace warpsim::ptx {
namespace {

constexpr std::size_t kLongestName = 1 << 16;

/// A record of `.nv.info`. One of the format kSized is followed by `size` bytes.
struct InfoRecord {
  static constexpr std::uint8_t kSized = 4;
  static constexpr std::uint8_t kRegisterCount = 0x2F;

  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t size;
};

std::string_view name_at(std::string_view names, std::uint64_t offset) {
  return offset < names.size() ? up_to_nul(names.substr(offset, kLongestName)) : "";
}

unsigned architecture_of(const Elf64_Ehdr& header) {
  if (header.e_machine != EM_CUDA) return 0;
  const unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;  // CUDA 13 moved the field
  return std::max(header.e_flags >> shift & 0xFF, 1U);
}

}  // namespace

Elf::Elf(std::string_view image) {
  const auto header = read_at<Elf64_Ehdr>(image, 0);
  if (!image.starts_with(kElfMagic) || header.e_ident[EI_CLASS] != ELFCLASS64) {
    throw Error("the device code is not a 64-bit ELF file");
  }
  architecture_ = architecture_of(header);
  const std::string_view table = slice(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  if (table.empty()) return;
  const auto names = read_at<Elf64_Shdr>(table, header.e_shstrndx * sizeof(Elf64_Shdr));
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
    const auto section = read_at<Elf64_Shdr>(table, offset);
    // A cubin has sections of its own types, for shared memory, that state a size and take no room.
    const bool stored = section.sh_type != SHT_NOBITS && section.sh_offset <= image.size();
    sections_.push_back({name_at(slice(image, names.sh_offset, names.sh_size), section.sh_name),
                         stored ? image.substr(section.sh_offset, section.sh_size) : "", section.sh_link});
  }
}

std::size_t Elf::size_at(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  const auto header = read_at<Elf64_Ehdr>({bytes, sizeof(Elf64_Ehdr)}, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return sizeof header;
  const std::string_view through_table(bytes, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));
  std::size_t size = std::max(through_table.size(), sizeof header);
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto section = read_at<Elf64_Shdr>(through_table, header.e_shoff + index * sizeof(Elf64_Shdr));
    if (section.sh_type == SHT_PROGBITS || section.sh_type == SHT_STRTAB || section.sh_type == SHT_SYMTAB) {
      size = std::max(size, section.sh_offset + section.sh_size);
    }
  }
  return size;
}

const Elf::Section* Elf::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? &*found : nullptr;
}

std::vector<Unit> Elf::kept_ptx() const {
  std::vector<Unit> units;
  const char* previous_end = nullptr;
  for (const Section& section : sections_) {
    // A linked cubin has one for each unit, with a number after the name.
    if (!section.name.starts_with(".nv_debug_ptx_txt") || section.content.empty()) continue;
    if (previous_end != nullptr && section.content.data() < previous_end) continue;
    previous_end = section.content.data() + section.content.size();
    Unit& unit = units.emplace_back(Unit{.text = std::string(section.content)});
    std::ranges::replace(unit.text, '\0', '\n');
  }
  const Section* ptx_lines = find(".nv_debug_line_sass");
  const Section* source_lines = find(".debug_line");
  if (units.size() != 1 || ptx_lines == nullptr || source_lines == nullptr) return units;
  try {
    units[0].text =
        restore_source_lines(units[0].text, LineTable(ptx_lines->content), LineTable(source_lines->content));
  } catch (const Error&) {
    return units;  // the kernels run as well without their lines
  }
  return units;
}

std::vector<RegisterCount> Elf::register_counts() const {
  const Section* info = find(".nv.info");
  const Section* symbols = find(".symtab");
  if (info == nullptr || symbols == nullptr || symbols->link >= sections_.size()) return {};
  std::vector<RegisterCount> counts;
  for (std::size_t offset = 0; offset + sizeof(InfoRecord) <= info->content.size();) {
    const auto record = read_at<InfoRecord>(info->content, offset);
    offset += sizeof record;
    if (record.format != InfoRecord::kSized) continue;
    if (record.attribute == InfoRecord::kRegisterCount && counts.size() < sections_.size()) {
      const auto symbol_index = read_at<std::uint32_t>(info->content, offset);
      const auto symbol = read_at<Elf64_Sym>(symbols->content, symbol_index * sizeof(Elf64_Sym));
      counts.push_back({std::string(name_at(sections_[symbols->link].content, symbol.st_name)), architecture_,
                        read_at<std::uint32_t>(info->content, offset + 4)});
    }
    offset += record.size;
  }
  return counts;
}

}  // namespace warpsim::ptx
