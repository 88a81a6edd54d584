// The page is the bundle built from page/, with the profile in it as JSON. page/src/data.ts gives the types of that.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "advice/terms.hpp"
#include "gpu/timing.hpp"
#include "report/json.hpp"
#include "report/page_template.hpp"
#include "report/sources.hpp"
#include "report/words.hpp"

namespace warpsim::report {
namespace {

using advice::ratio;
using results::LaunchProfile;
using results::Stall;
using Wait = results::PipelineWindow::Wait;

// What a page may hold of each sort of thing, so that it stays under 5 MB. The costliest kernels are served first.
constexpr std::size_t kBytesForFigures = 3'100'000;
constexpr std::size_t kBytesForAll = 4'300'000;
constexpr std::size_t kMostLaunches = 3000;
constexpr std::size_t kLongestName = 56;
constexpr std::size_t kLongestLine = 240;
constexpr std::uint32_t kLinesOfContext = 4;

/// With no `<` in it, nothing in a user's text can end the script element that holds the data.
std::string script_text(const Json& json) {
  std::string safe;
  for (const char byte : to_text(json)) safe += byte == '<' ? "\\u003c" : std::string_view(&byte, 1);
  return safe;
}

/// Keeps count of the bytes that are left.
class Budget {
 public:
  explicit Budget(std::size_t bytes) : left_(bytes) {}

  /// Refuses what would take more than `most` of what is left.
  bool spend(const Json& json, double most = 1) {
    const std::size_t bytes = script_text(json).size();
    if (bytes > most * left_) return false;
    left_ -= bytes;
    return true;
  }

  void raise(std::size_t bytes) { left_ += bytes; }

 private:
  std::size_t left_;
};

template <class Enum>
Json terms_json(std::size_t count) {
  Json json = Json::array();
  for (std::size_t index = 0; index < count; ++index) {
    const advice::Term& term = advice::term_of(static_cast<Enum>(index));
    json.push_back({{"key", term.key}, {"label", term.label}, {"meaning", term.meaning}});
  }
  return json;
}

Json chip_json(const gpu::Card& card) {
  const gpu::Timing& timing = *card.timing;
  Json json = card_json(card);
  json.update(
      {{"name", card.name},
       {"accuracy", accuracy_of(card)},
       {"tpcs", card.chip.tpcs},
       {"sms_per_tpc", card.chip.sms_per_tpc},
       {"front_ends", card.sm.front_ends},
       {"clock_divider", timing.front_end.clock_divider},
       {"units",
        {{"sp", card.sm.sps},
         {"sfu", card.sm.sfus},
         {"integer", timing.units.integer},
         {"double", timing.units.double_precision},
         {"tensor", timing.units.tensor},
         {"load_store", timing.units.load_store}}},
       {"sps_per_group", card.sm.sps_per_group},
       {"registers_per_sp", card.sm.registers_per_sp},
       {"shared_bytes", card.sm.shared_bytes},
       {"banks", timing.shared.banks},
       {"max_warps", card.sm.max_warps},
       {"partitions", card.memory.partitions},
       {"l1_cache", card.features.l1_cache},
       {"l2_bytes", card.memory.l2_bytes},
       {"shared_request_lanes", timing.shared.request_lanes},
       {"global_request_lanes", timing.global.coalescing == gpu::Coalescing::Sectors ? kWarpSize : kWarpSize / 2}});
  return json;
}

bool is_zero(const Json& json) { return json.is_object() ? std::ranges::all_of(json, is_zero) : json == 0; }

void drop_zeros(Json& object) {
  for (auto member = object.begin(); member != object.end();)
    member = is_zero(*member) ? object.erase(member) : ++member;
}

Json compact(Json figures) {
  for (const char* table : {"use", "slots", "accesses", "caches"}) drop_zeros(figures[table]);
  figures.erase("symbol");
  return figures;
}

/// Warps on an SM as one of a block's needs grows: the points at which that changes, and the last.
template <class Need>
Json occupancy_curve(const gpu::Card& card, gpu::BlockNeeds needs, Need gpu::BlockNeeds::* need, std::uint32_t step,
                     std::uint32_t most) {
  Json points = Json::array();
  for (std::uint32_t value = step; value <= most; value += step) {
    needs.*need = value;
    const std::uint32_t warps = gpu::occupancy(card, needs).warps;
    if (points.empty() || points.back()[1] != warps || value + step > most) points.push_back({value, warps});
  }
  return points;
}

Json occupancy_json(const gpu::Card& card, const LaunchProfile& sum) {
  const gpu::BlockNeeds needs = advice::needs_of(sum);
  const gpu::Limits& limits = card.limits;
  return {{"threads", occupancy_curve(card, needs, &gpu::BlockNeeds::threads, kWarpSize, limits.threads_per_block)},
          {"registers",
           occupancy_curve(card, needs, &gpu::BlockNeeds::registers_per_thread, 1, limits.registers_per_thread)},
          {"shared", occupancy_curve(card, needs, &gpu::BlockNeeds::shared_bytes, 128,
                                     std::max(limits.shared_bytes_per_block, limits.shared_bytes_per_block_optin))}};
}

/// The lines that the kernel's code came from, and a few round each.
Json source_json(const results::Listing& listing, Sources& sources) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> shown;
  for (const auto& instruction : listing.instructions) {
    if (instruction.line == 0) continue;
    shown.emplace(instruction.file, instruction.line);
    const std::size_t lines = sources.lines_of(listing.files[instruction.file]).size();
    const std::uint32_t first = instruction.line - std::min(instruction.line - 1, kLinesOfContext);
    for (std::uint32_t line = first; line <= std::min<std::size_t>(instruction.line + 1, lines); ++line) {
      shown.emplace(instruction.file, line);
    }
  }
  Json json = Json::array();
  for (const auto& [file, line] : shown) {
    json.push_back({file, line, sources.line_at({listing.files[file], line}).substr(0, kLongestLine)});
  }
  return json;
}

Json operations_json(const LaunchProfile& sum) {
  Json json = Json::array();
  for (std::size_t index = 0; index < sum.operations.size(); ++index) {
    const auto& operation = sum.listing->operations[index];
    const results::OperationCounts& counts = sum.operations[index];
    json.push_back({operation.text, operation.instruction, counts.issues, counts.lanes, advice::total(counts.slots),
                    counts.transactions, counts.fewest_transactions});
  }
  return json;
}

Json accesses_json(const LaunchProfile& sum) {
  constexpr std::uint64_t kExactInJavaScript = std::uint64_t{1} << 53;
  Json json = Json::array();
  for (const results::AccessSample& sample : sum.accesses) {
    const results::Role role = sum.listing->operations[sample.operation].role;
    if (role == results::Role::Texture || role == results::Role::Constant) continue;
    Json addresses = Json::array();
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      addresses.push_back(has_lane(sample.lanes, lane) ? Json(sample.addresses[lane] % kExactInJavaScript) : Json());
    }
    json.push_back({{"operation", sample.operation},
                    {"shared", role == results::Role::Shared},
                    {"bytes", sample.bytes},
                    {"transactions", sample.transactions},
                    {"addresses", std::move(addresses)}});
  }
  return json;
}

/// A mangled name can run to hundreds of characters, and only its end tells a parameter or an array from another.
std::string with_short_symbols(std::string ptx) {
  constexpr std::size_t kKept = 16;
  for (std::size_t start = ptx.find("_Z"); start != std::string::npos; start = ptx.find("_Z", start + 1)) {
    const std::size_t length = std::min(ptx.find_first_of(" ,+])", start), ptx.size()) - start;
    if (length > 2 * kKept) ptx.replace(start, length - kKept, "…");
  }
  return ptx;
}

Json code_json(const Kernel& kernel, Sources& sources) {
  const results::Listing& listing = *kernel.sum.listing;
  Json instructions = Json::array();
  for (const auto& [text, file, line] : listing.instructions)
    instructions.push_back({with_short_symbols(text), file, line});
  Json lines = lines_json(kernel);
  for (Json& line : lines) drop_zeros(line["slots"]);
  return {{"files", listing.files},
          {"source", source_json(listing, sources)},
          {"lines", std::move(lines)},
          {"instructions", std::move(instructions)},
          {"operations", operations_json(kernel.sum)},
          {"accesses", accesses_json(kernel.sum)}};
}

Json parts_json(const gpu::Card& card, const LaunchProfile& sum) {
  const auto share = [&](double cycles) { return rounded(ratio(cycles, sum.cycles)); };
  Json sms = Json::array();
  for (const results::SmUse& sm : sum.sms) {
    Json use{{"sm", share(sm.active_cycles)},
             {"front_end", share(ratio(sm.issues * card.timing->front_end.clock_divider, card.sm.front_ends))}};
    for (std::size_t unit = 0; unit < results::kUnits; ++unit) {
      use[std::string(advice::term_of(static_cast<results::Unit>(unit)).key)] = share(sm.busy_cycles.values[unit]);
    }
    drop_zeros(use);
    sms.push_back({{"blocks", sm.blocks}, {"use", std::move(use)}});
  }
  Json partitions = Json::array();
  for (const results::PartitionUse& partition : sum.partitions) partitions.push_back(share(partition.busy_cycles));
  return {{"sms", std::move(sms)}, {"partitions", std::move(partitions)}};
}

/// A ready warp is by turns "not picked" and kept out by a busy unit, cycle after cycle. Each such run becomes one wait
/// for the unit: the page can tell from the issues in which of its cycles the warp was passed over.
std::vector<Wait> joined(const std::vector<Wait>& waits) {
  const auto is_ready = [](Stall why) { return why == Stall::NotPicked || why < Stall::ArithmeticResult; };
  std::vector<Wait> runs;
  for (const Wait& wait : waits) {
    Wait* const run = runs.empty() ? nullptr : &runs.back();
    if (run != nullptr && run->warp == wait.warp && run->end == wait.begin && is_ready(run->why) &&
        is_ready(wait.why) && (run->why == wait.why || run->why == Stall::NotPicked || wait.why == Stall::NotPicked)) {
      run->end = wait.end;
      if (wait.why != Stall::NotPicked) run->why = wait.why;
    } else {
      runs.push_back(wait);
    }
  }
  return runs;
}

Json pipeline_json(const results::PipelineWindow& window, std::uint64_t end) {
  Json warps = Json::array();
  Json issues = Json::array();
  Json waits = Json::array();
  for (const auto& warp : window.warps) warps.push_back({warp.block, warp.index, warp.scheduler});
  for (const auto& [cycle, warp, operation, lanes, unit, busy_cycles] : window.issues) {
    if (cycle < end) issues.push_back({cycle, warp, operation, lanes, unit, busy_cycles});
  }
  for (const Wait& wait : joined(window.waits)) {
    if (wait.begin < end) waits.push_back({wait.begin, wait.end, wait.warp, wait.operation, wait.why});
  }
  return {{"sm", window.sm},           {"begin", window.begin},       {"end", end},
          {"warps", std::move(warps)}, {"issues", std::move(issues)}, {"waits", std::move(waits)}};
}

class PageData {
 public:
  explicit PageData(const Profile& profile) : profile_(profile), order_(kernels_by_time(profile)) {}

  Json build() && {
    add_kernels();
    add_launches();
    budget_.raise(kBytesForAll - kBytesForFigures);
    for (const auto add : {&PageData::add_details, &PageData::add_pipeline}) {
      for (std::size_t rank = 0; rank < kernels_.size(); ++rank)
        (this->*add)(profile_.kernels[order_[rank]], kernels_[rank]);
    }
    double seconds = 0;
    for (const Kernel& kernel : profile_.kernels) seconds += kernel.metrics.seconds;
    return {{"command", profile_.command},
            {"card", chip_json(profile_.card)},
            {"terms",
             {{"causes", terms_json<results::Cause>(static_cast<std::size_t>(results::Cause::Rereads) + 1)},
              {"stalls", terms_json<results::Stall>(results::kStalls)},
              {"units", terms_json<results::Unit>(results::kUnits + 1)}}},
            {"totals", {{"seconds", seconds}, {"kernels", order_.size()}, {"launches", profile_.launches.size()}}},
            {"kernels", std::move(kernels_)},
            {"launches", std::move(launches_)}};
  }

 private:
  void add_kernels() {
    for (const std::size_t index : order_) {
      const Kernel& kernel = profile_.kernels[index];
      Json json{{"name", short_name(kernel.name(), kLongestName)},
                {"figures", compact(kernel_json(kernel))},
                {"occupancy", occupancy_json(profile_.card, kernel.sum)}};
      if (!budget_.spend(json)) return;
      rank_of_[index] = kernels_.size();
      kernels_.push_back(std::move(json));
    }
  }

  /// The figures of a kernel's only launch are the kernel's own.
  void add_launches() {
    for (std::size_t number = 0; number < std::min(profile_.launches.size(), kMostLaunches); ++number) {
      const Launch& launch = profile_.launches[number];
      if (!rank_of_.contains(launch.kernel)) continue;
      Json json{{"number", number + 1}, {"kernel", rank_of_[launch.kernel]}, {"seconds", launch.metrics.seconds}};
      if (profile_.kernels[launch.kernel].launches > 1) offer(json, "figures", compact(launch_json(profile_, launch)));
      launches_.push_back(std::move(json));
    }
  }

  void add_details(const Kernel& kernel, Json& json) {
    if (offer(json, "parts", parts_json(profile_.card, kernel.sum))) offer(json, "code", code_json(kernel, sources_));
  }

  /// A window is cut short until it leaves half the room to the kernels after it. With none, it is null.
  void add_pipeline(const Kernel& kernel, Json& json) {
    if (!json.contains("code")) return;
    if (!kernel.sum.pipeline) {
      json["pipeline"] = nullptr;
      return;
    }
    const results::PipelineWindow& window = *kernel.sum.pipeline;
    constexpr std::uint64_t kShortestWindow = 100;
    std::uint64_t cycles = window.end - window.begin;
    while (!offer(json, "pipeline", pipeline_json(window, window.begin + cycles), 0.5) && cycles > kShortestWindow) {
      cycles /= 2;
    }
  }

  bool offer(Json& object, const char* key, Json value, double most = 1) {
    if (!budget_.spend(value, most)) return false;
    object[key] = std::move(value);
    return true;
  }

  const Profile& profile_;
  std::vector<std::size_t> order_;
  std::map<std::size_t, std::size_t> rank_of_;
  Budget budget_{kBytesForFigures};
  Sources sources_;
  Json kernels_ = Json::array();
  Json launches_ = Json::array();
};

}  // namespace

std::string profile_page(const Profile& profile) {
  constexpr std::string_view kPlace = "{{data}}";
  std::string page(page_template());
  return page.replace(page.find(kPlace), kPlace.size(), script_text(PageData(profile).build()));
}

}  // namespace warpsim::report
