#include "ptx/image.hpp"

#include <charconv>
#include <cstring>
#include <iterator>

#include "base/rounding.hpp"
#include "ptx/bytes.hpp"
#include "ptx/device_runtime.hpp"
#include "ptx/elf.hpp"
#include "ptx/fatbin.hpp"

namespace warpsim::ptx {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr std::string_view kWrapperMagic = "\xB1\x43\x62\x46";

/// What nvcc's host code registers.
struct Wrapper {
  static constexpr std::int32_t kLinked = 2;

  std::int32_t magic;
  std::int32_t version;
  const void* fatbin;
  const void* const* linked_fatbins;  // of version kLinked: those of the units, in `__nv_relfatbin`, then null
};

/// Text may be shorter than a magic number, none of which holds a NUL.
std::string_view magic_at(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  return {bytes, strnlen(bytes, 4)};
}

template <class T>
void append(std::vector<T>& to, std::vector<T> from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

class UnitReader {
 public:
  explicit UnitReader(unsigned architecture) : architecture_(architecture) {}

  void read(std::string_view image) {
    if (image.starts_with(kFatbinMagic)) {
      read_fatbins(image);
    } else if (image.starts_with(kElfMagic)) {
      read_elf(image);
    } else if (image.starts_with(kArchiveMagic)) {
      read_archive(image);
    } else if (up_to_nul(image).find(".version") != std::string_view::npos) {
      units_.push_back({.text = std::string(up_to_nul(image))});
    } else {
      throw Error("this code is no fatbin, cubin or object file, and lacks the `.version` with which PTX begins");
    }
  }

  void read_wrapper(const Wrapper& wrapper) {
    const Fatbin whole(fatbin_at(wrapper.fatbin));
    if (wrapper.version == Wrapper::kLinked && wrapper.linked_fatbins != nullptr) {
      for (const void* const* each = wrapper.linked_fatbins; *each != nullptr; ++each) {
        read_fatbin(Fatbin(fatbin_at(*each)));
      }
    }
    if (units_.empty()) {
      read_fatbin(whole);
    } else {
      read_cubins(whole, false);
    }
  }

  std::vector<Unit> finish() {
    if (units_.empty()) {
      throw NoPtxError(
          "this code holds no PTX, only machine code. Build it under `warpsim run`, or give nvcc -lineinfo, or "
          "-arch=sm_90 in place of -arch=native or -gencode");
    }
    for (Unit& unit : units_) replace_device_runtime(unit);
    units_.front().register_counts = std::move(register_counts_);
    return std::move(units_);
  }

  static std::string_view fatbin_at(const void* image) {
    if (image == nullptr || magic_at(image) != kFatbinMagic) {
      throw Error("the device code is damaged: it is not a fatbin. Build it again");
    }
    return {static_cast<const char*>(image), Fatbin::size_at(image)};
  }

 private:
  /// A section holds the fatbins of all the units that were linked into it, with zeros between.
  void read_fatbins(std::string_view image) {
    while (image.starts_with(kFatbinMagic)) {
      const Fatbin fatbin(image);
      read_fatbin(fatbin);
      image.remove_prefix(std::min(image.find_first_not_of('\0', fatbin.size()), image.size()));
    }
  }

  void read_fatbin(const Fatbin& fatbin) {
    const std::vector<Fatbin::Entry> entries = fatbin.nearest(Fatbin::Kind::Ptx, architecture_);
    for (const Fatbin::Entry& entry : entries) {
      std::string text = entry.content();
      text.resize(up_to_nul(text).size());
      units_.push_back({std::move(text), std::string(entry.name)});
    }
    read_cubins(fatbin, entries.empty());
  }

  void read_cubins(const Fatbin& fatbin, bool with_ptx) {
    for (const Fatbin::Entry& entry : fatbin.nearest(Fatbin::Kind::Cubin, architecture_)) {
      if (with_ptx || entry.architecture == architecture_) read_cubin(Elf(entry.content()), with_ptx);
    }
  }

  void read_cubin(const Elf& cubin, bool with_ptx) {
    if (with_ptx) append(units_, cubin.kept_ptx());
    append(register_counts_, cubin.register_counts());
  }

  void read_elf(std::string_view image) {
    const Elf elf(image);
    if (elf.is_cubin()) return read_cubin(elf, true);
    const Elf::Section* section = elf.find("__nv_relfatbin");
    if (section == nullptr) section = elf.find(".nv_fatbin");
    if (section != nullptr) read_fatbins(section->content);
  }

  void read_archive(std::string_view image) {
    constexpr std::size_t kHeaderSize = 60;
    for (std::size_t offset = kArchiveMagic.size(); offset < image.size();) {
      const std::string_view digits = slice(image, offset, kHeaderSize).substr(48, 10);
      std::size_t size = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), size);
      const std::string_view member = slice(image, offset + kHeaderSize, size);
      if (member.starts_with(kElfMagic)) read_elf(member);
      offset += kHeaderSize + round_up(size, 2);
    }
  }

  unsigned architecture_;
  std::vector<Unit> units_;
  std::vector<RegisterCount> register_counts_;
};

}  // namespace

std::vector<Unit> read_units(std::string_view image, unsigned architecture) {
  UnitReader reader(architecture);
  reader.read(image);
  return reader.finish();
}

std::vector<Unit> read_units_at(const void* image, unsigned architecture) {
  const auto* bytes = static_cast<const char*>(image);
  const std::string_view magic = magic_at(image);
  UnitReader reader(architecture);
  if (magic == kWrapperMagic) {
    reader.read_wrapper(read_at<Wrapper>({bytes, sizeof(Wrapper)}, 0));
  } else if (magic == kFatbinMagic) {
    reader.read(UnitReader::fatbin_at(image));
  } else {
    reader.read(magic == kElfMagic ? std::string_view(bytes, Elf::size_at(image)) : bytes);
  }
  return reader.finish();
}

std::string pack_units(const std::vector<Unit>& units) { return Fatbin::pack(units); }

}  // namespace warpsim::ptx
