#include "ptx/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <set>

#include "base/rounding.hpp"
#include "ptx/bytes.hpp"
#include "ptx/limits.hpp"

namespace warpsim::ptx {
namespace {

struct Header {
  std::uint32_t magic = 0xBA55ED50;
  std::uint16_t version = 1;
  std::uint16_t header_size = sizeof(Header);
  std::uint64_t entries_size = 0;
};

struct EntryHeader {
  Fatbin::Kind kind = Fatbin::Kind::Ptx;
  std::uint16_t version = 0x0101;
  std::uint32_t header_size = 0;  // with the name
  std::uint64_t padded_size = 0;
  std::uint32_t compressed_size = 0;
  std::uint32_t options_offset = 0;
  std::uint32_t code_version = 0;
  std::uint32_t architecture = 0;
  std::uint32_t name_offset = 0;
  std::uint32_t name_size = 0;
  std::uint64_t flags = 0;
  std::uint64_t reserved = 0;
  std::uint64_t unpacked_size = 0;
};

constexpr std::uint64_t kLz4 = 0x2000;
constexpr std::uint64_t kZstd = 0x8000;

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

std::string Fatbin::Entry::content() const {
  if ((flags & (kLz4 | kZstd)) == 0) return std::string(stored);
  if (unpacked_size > kMaxUnitBytes) throw Error("a unit of device code holds at most {} MiB", kMaxUnitBytes >> 20);
  // Left uninitialised, so that a false size costs no memory.
  const auto buffer = std::make_unique_for_overwrite<char[]>(unpacked_size);
  const std::size_t size = (flags & kZstd) != 0
                               ? ZSTD_decompress(buffer.get(), unpacked_size, stored.data(), stored.size())
                               : LZ4_decompress_safe(stored.data(), buffer.get(), stored.size(), unpacked_size);
  if (size > unpacked_size) throw Error("the device code is damaged: it does not decompress. Build it again");
  return {buffer.get(), size};
}

Fatbin::Fatbin(std::string_view image) {
  const auto header = read_at<Header>(image, 0);
  if (!image.starts_with(kFatbinMagic) || header.header_size < sizeof header) {
    throw Error("the device code is damaged: it is not a fatbin. Build it again");
  }
  std::string_view rest = slice(image, header.header_size, header.entries_size);
  size_ = header.header_size + rest.size();
  while (!rest.empty()) {
    const auto entry = read_at<EntryHeader>(rest, 0);
    if (entry.header_size < sizeof entry) throw Error("the device code is damaged: an entry has no header");
    const std::string_view padded = slice(rest, entry.header_size, entry.padded_size);
    const bool compressed = (entry.flags & (kLz4 | kZstd)) != 0;
    entries_.push_back({entry.kind, entry.architecture, up_to_nul(slice(rest, entry.name_offset, entry.name_size)),
                        compressed ? slice(padded, 0, entry.compressed_size) : padded, entry.flags,
                        entry.unpacked_size});
    rest.remove_prefix(entry.header_size + padded.size());
  }
}

std::size_t Fatbin::size_at(const void* image) {
  const auto header = read_at<Header>({static_cast<const char*>(image), sizeof(Header)}, 0);
  return header.header_size + header.entries_size;
}

std::string Fatbin::pack(const std::vector<Unit>& units) {
  std::string entries;
  for (std::size_t index = 0; index < units.size(); ++index) {
    std::string name = fmt::format("{} (unit {})", units[index].name, index + 1);
    name.resize(round_up(name.size(), 8));
    const EntryHeader entry{.header_size = static_cast<std::uint32_t>(sizeof entry + name.size()),
                            .padded_size = round_up(units[index].text.size() + 1, 8),
                            .name_offset = sizeof entry,
                            .name_size = static_cast<std::uint32_t>(name.size())};
    entries.append(bytes_of(entry)).append(name).append(units[index].text);
    entries.append(entry.padded_size - units[index].text.size(), '\0');
  }
  return std::string(bytes_of(Header{.entries_size = entries.size()})) + entries;
}

std::vector<Fatbin::Entry> Fatbin::nearest(Kind kind, unsigned architecture) const {
  const auto distance = [&](const Entry& entry) {
    const bool newer = entry.architecture > architecture;
    return std::tuple(entry.kind != kind, newer, newer ? entry.architecture : architecture - entry.architecture);
  };
  const auto best = std::ranges::min_element(entries_, {}, distance);
  std::vector<Entry> chosen;
  std::set<std::string_view> names;  // sm_90 and sm_90a are one unit twice
  for (const Entry& entry : entries_) {
    if (entry.kind == kind && entry.architecture == best->architecture && names.insert(entry.name).second) {
      chosen.push_back(entry);
    }
  }
  return chosen;
}

}  // namespace warpsim::ptx
