#include "jit/jit.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>

#include "jit/compiler.hpp"
#include "jit/region.hpp"

namespace warpsim::jit {
namespace {

/// A prime, so that the samples do not fall in step with the warps of a block.
constexpr std::uint32_t kVisitsBetweenSamples = 61;
/// Enough to have seen each register's shape, and about as much interpreting as takes a few milliseconds.
constexpr std::uint64_t kFewestSamples = 24;
constexpr std::uint64_t kInstructionsWorthCompiling = 400'000;
/// What it costs to enter a region and leave it, in instructions interpreted.
constexpr std::uint64_t kEntryCost = 8;
/// After this many guesses at a region's shapes, it is compiled for any.
constexpr unsigned kMostGuesses = 3;
/// The most instructions of one kernel that are compiled in the background.
constexpr std::size_t kBudget = 20'000;

/// Loading LLVM delays a program by some 10 ms, which one that ends sooner than this would notice.
constexpr std::chrono::milliseconds kShortProgram{120};
const std::chrono::steady_clock::time_point kLoaded = std::chrono::steady_clock::now();

/// A pc at which groups start to run.
struct Site {
  Site(const exec::Code& code, const exec::Group& group)
      : region(code, group.pc, group.lanes == kAllLanes), observations(region.inputs().size()) {}

  Region region;
  std::vector<Observation> observations;
  std::uint64_t samples = 0;
  unsigned versions = 0;
  std::optional<Guess> compiled_for;
};

class Jit final : public exec::Accelerator {
 public:
  Jit(const exec::Code& code, Policy policy)
      : Accelerator(code.steps.size(), policy == Policy::Always ? 1 : kVisitsBetweenSamples),
        code_(code),
        policy_(policy) {}

  ~Jit() override {
    const std::lock_guard lock(owner_->mutex);
    owner_->entries = nullptr;
  }

  void sample(const exec::Warp& warp) override {
    if (policy_ == Policy::WhenHot && std::chrono::steady_clock::now() - kLoaded < kShortProgram) return;
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock && policy_ == Policy::WhenHot) return;  // one sample is as good as another
    if (!lock) lock.lock();
    const std::size_t index = index_of(warp.current.pc, warp.current.lanes);
    Site& site = sites_.try_emplace(index, code_, warp.current).first->second;
    if (site.region.size() == 0) return;
    for (std::size_t n = 0; n < site.observations.size(); ++n) {
      const Home home = home_of(code_, site.region.inputs()[n]);
      site.observations[n].add(warp, home.slot, home.bits, warp.current.lanes);
    }
    if (policy_ == Policy::WhenHot && !has_become_hot(site)) return;

    const Guess guess = guess_for(site);
    if (site.compiled_for == guess) return;
    ++site.versions;
    spent_ += site.region.size();
    site.compiled_for = guess;
    Emit emit = [&region = site.region, layout = WarpLayout(warp), guess] { return region.emit(layout, guess); };
    if (policy_ == Policy::Always) {
      entries[index].store(compile(emit(), code_.level), std::memory_order_release);
    } else {
      compile_later(index, std::move(emit));
    }
  }

 private:
  using Emit = std::function<std::string()>;

  /// How the background reaches the regions and their entries, for as long as there are any.
  struct Owner {
    std::mutex mutex;
    std::vector<std::atomic<Entry>>* entries;
  };

  bool has_become_hot(Site& site) const {
    const std::uint64_t instructions = ++site.samples * sampling_period * (site.region.size() + kEntryCost);
    if (site.samples < kFewestSamples || instructions < kInstructionsWorthCompiling || spent_ >= kBudget) return false;
    site.samples = 0;
    return true;
  }

  Guess guess_for(const Site& site) const {
    Guess guess{std::vector(site.observations.size(), kVarying), site.region.joins()};
    if (site.versions < kMostGuesses) {
      std::ranges::transform(site.observations, guess.shapes.begin(), &Observation::shape);
    }
    // Lanes start to run just after a branch only if others have taken it.
    const auto has_kept_together = [&](const auto& join) { return !sites_.contains(index_of(join.first + 1, 0)); };
    if (policy_ == Policy::WhenHot) std::erase_if(guess.joins, has_kept_together);
    return guess;
  }

  void compile_later(std::size_t index, Emit emit) const {
    in_background([owner = owner_, index, emit = std::move(emit), level = code_.level] {
      try {
        std::unique_lock lock(owner->mutex);
        if (owner->entries == nullptr) return;
        const std::string body = emit();
        lock.unlock();
        const Entry entry = compile(body, level);
        lock.lock();
        if (owner->entries != nullptr) (*owner->entries)[index].store(entry, std::memory_order_release);
      } catch (const std::exception& error) {
        static std::once_flag told;
        std::call_once(told,
                       [&] { fmt::print(stderr, "warpsim: kernels stay in the interpreter: {}\n", error.what()); });
      }
    });
  }

  const exec::Code& code_;
  Policy policy_;
  std::shared_ptr<Owner> owner_{new Owner{.entries = &entries}};
  std::mutex mutex_;
  std::map<std::size_t, Site> sites_;
  std::size_t spent_ = 0;
};

}  // namespace

std::unique_ptr<exec::Accelerator> accelerator_for(const exec::Program& program, Policy policy) {
  return std::make_unique<Jit>(program.code(), policy);
}

}  // namespace warpsim::jit
