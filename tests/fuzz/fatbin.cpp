// A fatbin, with what it holds.
#include "ptx/fatbin.hpp"

#include <cstddef>
#include <cstdint>

#include "ptx/image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsim;
  const std::string_view image(reinterpret_cast<const char*>(data), size);
  try {
    if (image.starts_with(ptx::kFatbinMagic)) ptx::read_units(image, 90);
  } catch (const Error&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
