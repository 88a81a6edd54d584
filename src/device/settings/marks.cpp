#include "device/settings/marks.hpp"

#include <fstream>

namespace warpsim::device {
namespace {

const char* file_name_of(Mark mark) { return mark == Mark::LaunchChecked ? "launch-checked" : "kernel-refused"; }

}  // namespace

void leave_mark(const std::filesystem::path& results_folder, Mark mark) {
  if (!results_folder.empty()) std::ofstream(results_folder / file_name_of(mark)).close();
}

bool has_mark(const std::filesystem::path& results_folder, Mark mark) {
  return std::filesystem::exists(results_folder / file_name_of(mark));
}

}  // namespace warpsim::device
