// The microbenchmarks behind `warpsim calibrate`. They run on a real card, and print a line for each figure: its name,
// its value and its unit, with tabs between. A cycle is one of the SM's.
#include "latencies.cuh"
#include "launches.cuh"
#include "pipes.cuh"
#include "rates.cuh"

static int attribute(cudaDeviceAttr name) {
  int value = 0;
  require(cudaDeviceGetAttribute(&value, name, 0));
  return value;
}

static void describe(const Bench& bench) {
  const cudaDeviceProp& card = bench.card;
  std::printf("format\t1\tversion\n");
  std::printf("device.name\t%s\ttext\n", card.name);
  const auto whole = [](const char* name, std::size_t value, const char* unit) {
    std::printf("%s\t%zu\t%s\n", name, value, unit);
  };
  whole("device.major", card.major, "version");
  whole("device.minor", card.minor, "version");
  whole("device.sms", card.multiProcessorCount, "count");
  whole("device.warps", card.maxThreadsPerMultiProcessor / 32, "count");
  whole("device.blocks", card.maxBlocksPerMultiProcessor, "count");
  whole("device.shared_bytes", card.sharedMemPerMultiprocessor, "bytes");
  whole("device.shared_bytes_optin", card.sharedMemPerBlockOptin, "bytes");
  whole("device.reserved_shared_bytes", card.reservedSharedMemPerBlock, "bytes");
  whole("device.memory_bytes", card.totalGlobalMem, "bytes");
  whole("device.l2_bytes", card.l2CacheSize, "bytes");
  whole("device.persisting_l2_bytes", card.persistingL2CacheMaxSize, "bytes");
  whole("device.bus_bits", card.memoryBusWidth, "bits");
  whole("device.shader_mhz", attribute(cudaDevAttrClockRate) / 1000, "MHz");
  whole("device.memory_mhz", attribute(cudaDevAttrMemoryClockRate) / 1000, "MHz");
}

int main() {
  Bench bench;
  require(cudaGetDeviceProperties(&bench.card, 0));
  bench.sms = bench.card.multiProcessorCount;
  require(cudaMalloc(&bench.arena, Bench::kArenaBytes));
  require(cudaMemset(bench.arena, 0, Bench::kArenaBytes));
  require(cudaMalloc(&bench.sink, sizeof(unsigned)));
  require(cudaMalloc(&bench.cycles, Bench::kMostBlocks * sizeof(unsigned)));
  describe(bench);

  constexpr unsigned kLong = 40'000'000;  // long enough for the clock to rise to its working speed
  bench.cycles_per_microsecond = kLong / microseconds([] { spin<<<1, 1>>>(kLong); });
  figure("clock.shader_mhz", bench.cycles_per_microsecond, "MHz");

  measure_pipes(bench);
  measure_latencies(bench);
  measure_l1(bench);
  measure_l2(bench);
  measure_dram(bench);
  measure_launches(bench);
  measure_bus(bench);
}
