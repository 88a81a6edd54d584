// Text through the parser, the linker, the decoder and the analyses.
#include <cstddef>
#include <cstdint>

#include "base/error.hpp"
#include "ir/module.hpp"
#include "ir/uniformity.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsim;
  try {
    const ir::Module module({{.text = {data, data + size}}});
    for (std::size_t index = 0; index < module.kernel_names().size(); ++index) {
      const auto kernel = module.kernel(index);
      const ir::Uniformity uniformity(*kernel);
      to_string(*kernel);
    }
  } catch (const Error&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}
