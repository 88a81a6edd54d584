#include "device/modes/mode.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>

#include "device/grid/grid.hpp"
#include "device/module.hpp"
#include "device/system.hpp"

namespace warpsim::device {
namespace {

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::byte* row_at(const Pitched& rows, std::uint64_t slice, std::uint64_t row) {
  return memory::host_pointer(rows.address + slice * rows.slice_pitch + row * rows.row_pitch);
}

void each_row(const Extent& extent, const auto& visit) {
  if (extent.row_bytes == 0) return;
  for (std::uint64_t slice = 0; slice < extent.slices; ++slice) {
    for (std::uint64_t row = 0; row < extent.rows; ++row) visit(slice, row);
  }
}

template <class Element>
void fill_row(std::byte* row, std::uint64_t bytes, std::uint32_t value) {
  std::fill_n(reinterpret_cast<Element*>(row), bytes / sizeof(Element), static_cast<Element>(value));
}

}  // namespace

std::unique_ptr<Mode> Mode::make(const System& system) {
  switch (system.settings().mode) {
    case Settings::Mode::Check:
      return make_check_mode(system);
    case Settings::Mode::Profile:
      return make_profile_mode(system);
    default:
      return std::make_unique<Mode>(system);
  }
}

Mode::Mode(const System& system)
    : system_(system),
      threads_(system.settings().threads > 0 ? system.settings().threads : usable_cores()),
      progress_(system.settings().results_folder) {}

double Mode::now() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

ProgressBoard::Posting Mode::post(const Grid& grid) {
  return {progress_, grid.work().function->name(), grid.launch().cluster_count()};
}

std::optional<std::uint64_t> Mode::seed() const {
  return system_.settings().seed == 0 ? std::nullopt : std::optional(system_.settings().seed);
}

exec::RunOptions Mode::full_speed(const Grid& grid) const {
  return {.threads = threads_, .seed = seed(), .accelerator = grid.work().function->accelerator()};
}

void Mode::run(Grid& grid) {
  auto posting = post(grid);
  exec::RunOptions options = full_speed(grid);
  options.clusters_started = &posting.done();
  exec::run_grid(grid.launch(), options);
}

void Mode::copy(Task& /*task*/, const Copy& work) {
  each_row(work.extent, [&](std::uint64_t slice, std::uint64_t row) {
    std::memmove(row_at(work.to, slice, row), row_at(work.from, slice, row), work.extent.row_bytes);
  });
}

void Mode::fill(Task& /*task*/, const Fill& work) {
  const auto fill_one = work.element_bytes == 1   ? fill_row<std::uint8_t>
                        : work.element_bytes == 2 ? fill_row<std::uint16_t>
                                                  : fill_row<std::uint32_t>;
  each_row(work.extent, [&](std::uint64_t slice, std::uint64_t row) {
    fill_one(row_at(work.to, slice, row), work.extent.row_bytes, work.value);
  });
}

void Mode::write_value(Task& /*task*/, const WriteValue& work) {
  if (work.bytes == sizeof(std::uint64_t)) {
    std::atomic_ref(*memory::host_pointer<std::uint64_t>(work.address)) = work.value;
  } else {
    std::atomic_ref(*memory::host_pointer<std::uint32_t>(work.address)) = static_cast<std::uint32_t>(work.value);
  }
}

}  // namespace warpsim::device
