#include "device/modes/timeline.hpp"

#include <gtest/gtest.h>

namespace warpsim::device {
namespace {

constexpr std::uint64_t kGigabyte = 1'000'000'000;

gpu::Card card_with(gpu::Features features) {
  return {.chip = {.tpcs = 2, .sms_per_tpc = 2},
          .features = features,
          .host = {.to_device_gb_per_second = 1, .to_host_gb_per_second = 1, .pageable_share = 0.5}};
}

double start_of_download_after_upload(unsigned copy_engines) {
  const gpu::Card card = card_with({.copy_engines = copy_engines});
  Timeline timeline(card);
  timeline.place_kernel(0, 10, 1);
  timeline.place_copy(0, kGigabyte, Residence::Device, Residence::Pinned);
  return timeline.place_copy(0, kGigabyte, Residence::Pinned, Residence::Device).start_seconds;
}

TEST(Timeline, CopiesOverlapAsFarAsTheCardHasEngines) {
  EXPECT_DOUBLE_EQ(start_of_download_after_upload(0), 11);
  EXPECT_DOUBLE_EQ(start_of_download_after_upload(1), 1);
  EXPECT_DOUBLE_EQ(start_of_download_after_upload(2), 0);
}

TEST(Timeline, PageableMemoryIsSlower) {
  const gpu::Card card = card_with({});
  EXPECT_DOUBLE_EQ(Timeline(card).place_copy(0, kGigabyte, Residence::Device, Residence::Pageable).seconds, 2);
}

TEST(Timeline, KernelsShareOnlyACardThatRunsSeveral) {
  for (const bool concurrent : {false, true}) {
    const gpu::Card card = card_with({.concurrent_kernels = concurrent});
    Timeline timeline(card);
    timeline.place_kernel(0, 5, 3);
    EXPECT_EQ(timeline.start_of_kernel(1, 1), concurrent ? 1 : 5);
    EXPECT_EQ(timeline.start_of_kernel(1, 2), 5);
  }
}

}  // namespace
}  // namespace warpsim::device
