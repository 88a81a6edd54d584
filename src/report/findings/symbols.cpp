#include "report/findings/symbols.hpp"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "base/demangle.hpp"

namespace warpsim::report {
namespace {

// The search by build ID stays on this machine, whereas the standard one may ask a debuginfod server.
constexpr Dwfl_Callbacks kCallbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                       .section_address = dwfl_offline_section_address};

bool is_launch_stub(const results::HostFrame& frame) {
  const std::string_view name = frame.function;
  return name.find("__device_stub_") != std::string_view::npos || name.starts_with("__cudaLaunchKernel");
}

}  // namespace

void HostSymbols::resolve(results::HostTrace& trace) {
  auto& frames = trace.frames;
  for (results::HostFrame& frame : frames) resolve(frame);
  const auto main = std::ranges::find(frames, "main", &results::HostFrame::function);
  if (main != frames.end()) frames.erase(main + 1, frames.end());
  std::erase_if(frames, is_launch_stub);
}

void HostSymbols::resolve(results::HostFrame& frame) {
  Dwfl_Module* module = open(frame.object).module;
  if (module == nullptr) return;

  GElf_Off within = 0;
  GElf_Sym symbol{};
  if (const char* name = dwfl_module_addrinfo(module, frame.offset, &within, &symbol, nullptr, nullptr, nullptr)) {
    frame.function = demangle(name);
  }
  Dwfl_Line* row = dwfl_module_getsrc(module, frame.offset);
  int line = 0;
  if (const char* file = dwfl_lineinfo(row, nullptr, &line, nullptr, nullptr, nullptr)) {
    const char* folder = dwfl_line_comp_dir(row);
    frame.file = (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
    frame.line = line;
  }
}

const HostSymbols::Object& HostSymbols::open(const std::string& path) {
  const auto [entry, is_new] = objects_.try_emplace(path);
  Object& object = entry->second;
  if (is_new) {
    object.session.reset(dwfl_begin(&kCallbacks), dwfl_end);
    object.module = dwfl_report_elf(object.session.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(object.session.get(), nullptr, nullptr);
  }
  return object;
}

}  // namespace warpsim::report
