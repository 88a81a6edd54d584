#include "check/checker.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "check/detectors/lifetimes.hpp"
#include "check/launch_checker.hpp"
#include "check/scene.hpp"
#include "check/transfer.hpp"

namespace warpsim::check {
namespace {

using events::Extent;
using events::Mark;
using events::Pitched;

class ProcessChecker final : public Checker {
 public:
  explicit ProcessChecker(FindingSink sink) : process_{Reporter(std::move(sink))} {}

  Mark submitted(const events::Submission& submission, std::span<const Mark> after) override {
    return process_.works.submit(submission, after);
  }

  void host_saw_finish(const Mark& work) override {
    if (work) process_.works.host_saw_finish(*work);
  }

  void allocated(const events::Allocation& allocation) override { lifetimes_.allocated(allocation); }
  void freed(std::uint64_t address, const Mark& work) override { lifetimes_.freed(address, work); }
  void free_refused(std::uint64_t address) override { lifetimes_.free_refused(address); }
  void abandoned(std::uint64_t address) override { lifetimes_.abandoned(address); }

  void exported(std::uint64_t address) override {
    if (const auto region = process_.regions.at(address)) region->all_writes_seen = false;
  }

  void range_refused(const Pitched& range, const Extent& extent, bool is_destination) override {
    lifetimes_.range_refused(range, extent, is_destination);
  }

  void copying(const Mark& work, const Pitched& to, const Pitched& from, const Extent& extent) override {
    Transfer(process_, work).copy(to, from, extent);
  }

  void setting(const Mark& work, const Pitched& to, const Extent& extent) override { copying(work, to, {}, extent); }

  /// The value came from a kernel's release, from the host, or from a copy or another stream's write.
  void value_awaited(const Mark& work, std::uint64_t address) override {
    WorkOrder& works = process_.works;
    const std::shared_ptr<const Run> run = works.start(work);
    works.acquire(*run, address);
    const std::shared_ptr<Region> region = process_.regions.at(address);
    if (!region || !region->is_live()) return;
    if (region->host_sees()) works.learn(*run, works.host());

    region->shadow().for_each_record(region->shadow().line_at(address), [&](const Record& record) {
      if ((record.bytes >> address % kLineBytes & 1) == 0 || record.block < works.horizon()) return;
      const Origin& origin = process_.origins[record.origin()];
      if (origin.kernel == nullptr && origin.manner.writes())
        works.learn(*run, works.run_of(record.block)->through_its_end());
    });
  }

  std::unique_ptr<LaunchObserver> launching(const Mark& work, const LaunchInfo& launch) override {
    KernelFacts& facts = kernels_.try_emplace(launch.kernel.get(), launch.kernel, process_.origins).first->second;
    return make_launch_checker(process_, facts, work, launch);
  }

  void launching_unobserved(const Mark& /*work*/) override { process_.regions.assume_all_written(); }

 private:
  Process process_;
  LifetimeDetector lifetimes_{process_};
  std::unordered_map<const ir::Kernel*, KernelFacts> kernels_;
};

}  // namespace

std::unique_ptr<Checker> make_checker(FindingSink sink) { return std::make_unique<ProcessChecker>(std::move(sink)); }

}  // namespace warpsim::check
