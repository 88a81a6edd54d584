#include "device/settings/refusals.hpp"

#include <fstream>

namespace warpsim::device {
namespace {

constexpr const char* kFileName = "refused-kernel";

}  // namespace

void note_refused_kernel(const std::filesystem::path& results_folder) {
  if (!results_folder.empty()) std::ofstream(results_folder / kFileName).close();
}

bool any_kernel_was_refused(const std::filesystem::path& results_folder) {
  return std::filesystem::exists(results_folder / kFileName);
}

}  // namespace warpsim::device
