#include "report/json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "advice/terms.hpp"

namespace warpsim::report {
namespace {

using advice::Metrics;
using advice::term_of;

constexpr int kSchema = 1;

Json json_of(Dim3 shape) { return {shape.x, shape.y, shape.z}; }
Json json_of(const advice::Location& location) { return {{"file", location.file}, {"line", location.line}}; }
Json json_of(const results::CacheUse& cache) { return {{"hits", cache.hits}, {"misses", cache.misses}}; }

Json json_of(const results::Listing::Foreign& foreign) {
  return {{"feature", foreign.feature}, {"since", foreign.since}};
}

Json json_of(const advice::Traffic& traffic) {
  return {{"requests", traffic.requests},
          {"transactions", traffic.transactions},
          {"fewest_transactions", traffic.fewest_transactions},
          {"bytes_wanted", traffic.bytes_wanted},
          {"bytes_moved", traffic.bytes_moved}};
}

Json json_of(const results::Slots& slots) {
  Json json;
  for (std::size_t index = 0; index < results::kStalls; ++index) {
    const auto stall = static_cast<results::Stall>(index);
    if (stall != results::Stall::NotPicked) json[std::string(term_of(stall).key)] = slots[stall];
  }
  return json;
}

Json json_of(const advice::Advice& advice);

template <class Item>
Json json_of(const std::vector<Item>& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(json_of(item));
  return json;
}

Json json_of(const advice::Advice& advice) {
  Json json{{"cause", term_of(advice.cause).key},
            {"locations", json_of(advice.locations)},
            {"evidence", advice.evidence},
            {"remedy", advice.remedy}};
  if (advice.speedup) json["speedup"] = rounded(*advice.speedup);
  return json;
}

Json use_json(const Metrics& metrics) {
  Json json{{"sm", rounded(metrics.sm_use)},
            {"front_end", rounded(metrics.front_end_use)},
            {"memory", rounded(metrics.memory_use)}};
  for (std::size_t unit = 0; unit < results::kUnits; ++unit) {
    json[std::string(term_of(static_cast<results::Unit>(unit)).key)] = rounded(metrics.unit_use.values[unit]);
  }
  return json;
}

void add_shape(Json& json, const results::LaunchProfile& kernel, Dim3 grid) {
  json["grid"] = json_of(grid);
  json["block"] = json_of(kernel.block);
  json["registers_per_thread"] = kernel.registers_per_thread;
  json["shared_bytes"] = kernel.shared_bytes;
  json["local_bytes"] = kernel.local_bytes;
  json["emulated"] = json_of(kernel.listing->foreign);
}

void add_metrics(Json& json, const Metrics& metrics) {
  json["cycles"] = metrics.cycles;
  json["seconds"] = metrics.seconds;
  json["warp_instructions"] = metrics.warp_instructions;
  json["thread_instructions"] = metrics.thread_instructions;
  json["flops"] = metrics.flops;
  json["branches"] = metrics.branches;
  json["divergent_branches"] = metrics.divergent_branches;
  json["occupancy"] = metrics.occupancy.fraction;
  json["occupancy_bound_by"] = name_of(metrics.occupancy.bound_by);
  json["blocks_per_sm"] = metrics.occupancy.blocks;
  json["warps_per_sm"] = metrics.occupancy.warps;
  json["achieved_occupancy"] = rounded(metrics.achieved_occupancy);
  json["waves"] = rounded(metrics.waves);
  json["global_load_transactions"] = metrics.global_loads.transactions;
  json["global_store_transactions"] = metrics.global_stores.transactions;
  json["dram_bytes_read"] = metrics.dram_bytes_read;
  json["dram_bytes_written"] = metrics.dram_bytes_written;
  json["use"] = use_json(metrics);
  json["slots"] = json_of(metrics.slots);
  json["accesses"] = {{"global_load", json_of(metrics.global_loads)},
                      {"global_store", json_of(metrics.global_stores)},
                      {"global_atomic", json_of(metrics.global_atomics)},
                      {"shared", json_of(metrics.shared)},
                      {"local", json_of(metrics.local)},
                      {"constant", json_of(metrics.constant)},
                      {"texture", json_of(metrics.texture)}};
  json["caches"] = {{"l1", json_of(metrics.l1)},
                    {"l2", json_of(metrics.l2)},
                    {"texture", json_of(metrics.texture_cache)},
                    {"constant", json_of(metrics.constant_cache)}};
  const advice::Limit limit = advice::limit_of(metrics);
  json["limit"] = {{"name", limit.name}, {"share", rounded(limit.use)}, {"explanation", limit.explanation}};
}

void add_estimate(Json& json, const std::optional<results::Estimate>& estimate) {
  if (estimate) json["estimate"] = {{"blocks_timed", estimate->blocks_timed}, {"error", rounded(estimate->error)}};
}

/// One item a line, and never more than one in memory: a program may launch a million times.
template <class Item>
std::string array_text(const std::vector<Item>& items, const auto& to_json) {
  std::string text = "[";
  for (const Item& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + to_text(to_json(item));
  return text + "]";
}

}  // namespace

double rounded(double share) { return std::round(share * 1e6) / 1e6; }

std::string to_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json card_json(const gpu::Card& card) {
  const gpu::Accuracy& accuracy = card.accuracy;
  return {{"device_name", card.device_name},
          {"sms", card.sms()},
          {"shader_mhz", card.clock.shader_mhz},
          {"memory_mhz", card.clock.memory_mhz},
          {"peak_flops", card.peak_flops()},
          {"peak_bytes_per_second", card.peak_bytes_per_second()},
          {"mean_error_percent", accuracy.mean_error_percent > 0 ? Json(accuracy.mean_error_percent) : Json()},
          {"measured_against", accuracy.measured_against}};
}

Json launch_json(const Profile& profile, const Launch& launch) {
  const Kernel& kernel = profile.kernels[launch.kernel];
  Json json{{"kernel", kernel.name()},
            {"symbol", kernel.sum.listing->symbol},
            {"process", launch.process},
            {"stream", launch.stream},
            {"start_seconds", launch.start_seconds}};
  add_shape(json, kernel.sum, launch.grid);
  add_metrics(json, launch.metrics);
  add_estimate(json, launch.estimate);
  json["advice"] = json_of(launch.advice);
  return json;
}

Json kernel_json(const Kernel& kernel) {
  Json json{{"kernel", kernel.name()},
            {"symbol", kernel.sum.listing->symbol},
            {"launches", kernel.launches},
            {"fewest_cycles", kernel.fewest_cycles},
            {"most_cycles", kernel.most_cycles}};
  add_shape(json, kernel.sum, kernel.sum.grid);
  add_metrics(json, kernel.metrics);
  add_estimate(json, kernel.sum.estimate);
  json["advice"] = json_of(kernel.advice);
  return json;
}

Json lines_json(const Kernel& kernel) {
  Json json = Json::array();
  for (const advice::LineCost& cost : advice::cost_by_line(kernel.sum)) {
    Json line = json_of(cost.location);
    line["share"] = rounded(cost.share);
    line["warp_instructions"] = cost.counts.issues;
    line["thread_instructions"] = cost.counts.lanes;
    line["slots"] = json_of(cost.counts.slots);
    json.push_back(std::move(line));
  }
  return json;
}

std::string profile_json(const Profile& profile) {
  const auto with_lines = [](const Kernel& kernel) {
    Json json = kernel_json(kernel);
    json["lines"] = lines_json(kernel);
    return json;
  };
  return fmt::format(
      "{{\"schema\": {}, \"gpu\": {}, \"command\": {},\n \"card\": {},\n \"launches\": {},\n \"kernels\": {}}}\n",
      kSchema, to_text(profile.card.name), to_text(profile.command), to_text(card_json(profile.card)),
      array_text(profile.launches, [&](const Launch& launch) { return launch_json(profile, launch); }),
      array_text(profile.kernels, with_lines));
}

}  // namespace warpsim::report
