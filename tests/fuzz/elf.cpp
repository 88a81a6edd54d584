// A cubin or a host object.
#include "ptx/elf.hpp"

#include <cstddef>
#include <cstdint>

#include "ptx/image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsim;
  const std::string_view image(reinterpret_cast<const char*>(data), size);
  try {
    if (image.starts_with(ptx::kElfMagic)) ptx::read_units(image, 90);
  } catch (const Error&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
