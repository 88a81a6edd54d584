#include "device/modes/timeline.hpp"

#include <algorithm>

namespace warpsim::device {
namespace {

using Kind = results::Activity::Kind;

bool on_host(Residence residence) { return residence == Residence::Pageable || residence == Residence::Pinned; }

}  // namespace

std::size_t Timeline::sms_for(std::uint64_t blocks) const {
  return card_.features.concurrent_kernels ? std::min<std::uint64_t>(blocks, card_.sms()) : card_.sms();
}

double Timeline::start_of_kernel(double ready, std::uint64_t blocks) const {
  return std::max(ready, sms_free_at_[sms_for(blocks) - 1]);
}

void Timeline::place_kernel(double start, double seconds, std::uint64_t blocks) {
  std::fill_n(sms_free_at_.begin(), sms_for(blocks), start + seconds);
  std::ranges::sort(sms_free_at_);
}

double Timeline::place_on_all_sms(double ready, double seconds) {
  const double start = start_of_kernel(ready, card_.sms());
  place_kernel(start, seconds, card_.sms());
  return start;
}

double Timeline::seconds_in_memory(std::uint64_t bytes) const {
  return card_.host.copy_microseconds * 1e-6 + bytes / (card_.peak_bytes_per_second() * card_.host.device_copy_share);
}

results::Activity Timeline::place_copy(double ready, std::uint64_t bytes, Residence to, Residence from) {
  if (!on_host(to) && !on_host(from)) {
    const double seconds = seconds_in_memory(2 * bytes);  // each is read and written
    return {.kind = Kind::CopyOnDevice,
            .bytes = bytes,
            .start_seconds = place_on_all_sms(ready, seconds),
            .seconds = seconds};
  }

  const gpu::HostLink& link = card_.host;
  const bool pageable = to == Residence::Pageable || from == Residence::Pageable;
  const double rate = 1e9 * (on_host(to) ? link.to_host_gb_per_second : link.to_device_gb_per_second) *
                      (pageable ? link.pageable_share : 1);
  results::Activity copy{.kind = on_host(to) ? Kind::CopyToHost : Kind::CopyToDevice,
                         .bytes = bytes,
                         .seconds = link.copy_microseconds * 1e-6 + bytes / rate};
  if (card_.features.copy_engines == 0) {
    copy.start_seconds = place_on_all_sms(ready, copy.seconds);
  } else {
    double& free_at = engines_free_at_[card_.features.copy_engines > 1 && on_host(to) ? 1 : 0];
    copy.start_seconds = std::max(ready, free_at);
    free_at = copy.start_seconds + copy.seconds;
  }
  return copy;
}

results::Activity Timeline::place_fill(double ready, std::uint64_t bytes) {
  const double seconds = seconds_in_memory(bytes);
  return {.kind = Kind::Fill, .bytes = bytes, .start_seconds = place_on_all_sms(ready, seconds), .seconds = seconds};
}

}  // namespace warpsim::device
