#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/unit.hpp"

namespace warpsim::ptx {

inline constexpr std::string_view kElfMagic = "\177ELF";

/// The sections of a 64-bit ELF file: a cubin, or a host object that carries fatbins.
class Elf {
 public:
  struct Section {
    std::string_view name;
    std::string_view content;
    std::uint32_t link = 0;
  };

  explicit Elf(std::string_view image);

  /// The size of the file that starts at `image`, from its own tables.
  static std::size_t size_at(const void* image);

  const std::vector<Section>& sections() const { return sections_; }
  const Section* find(std::string_view name) const;
  bool is_cubin() const { return architecture_ != 0; }

  /// The PTX that the assembler keeps in a cubin when it is given -lineinfo or -G, with its source lines.
  std::vector<Unit> kept_ptx() const;

  /// From a cubin's metadata. The machine code itself is never read.
  std::vector<RegisterCount> register_counts() const;

 private:
  std::vector<Section> sections_;
  unsigned architecture_ = 0;
};

}  // namespace warpsim::ptx
