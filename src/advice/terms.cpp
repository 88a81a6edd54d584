#include "advice/terms.hpp"

#include <iterator>

namespace warpsim::advice {
namespace {

// Each table is in the order of its enumeration.

constexpr Term kCauses[] = {
    {"bank-conflicts", "Bank conflicts", "Lanes want different words of one bank of shared memory, and take turns."},
    {"uncoalesced", "Uncoalesced access", "The addresses of a warp take more transactions than their bytes need."},
    {"divergence", "Divergence", "The lanes of a warp take different paths, and the warp runs each in turn."},
    {"occupancy", "Low occupancy", "An SM holds too few warps to hide their waits."},
    {"few-blocks", "Too few blocks", "The grid does not fill the chip, or its last wave does not."},
    {"partition-camping", "Partition camping", "The running blocks crowd onto a few memory partitions."},
    {"spills", "Spills", "Values that should be in registers are in local memory."},
    {"unit-imbalance", "SP and SFU imbalance", "The SPs and the SFUs take turns where they could work at once."},
    {"slow-integer", "Slow integer operations", "A multiply, division or remainder takes many machine operations."},
    {"rereads", "Repeated reads", "A block fetches the same words of global memory again and again."},
};
static_assert(std::size(kCauses) == static_cast<std::size_t>(results::Cause::Rereads) + 1);

constexpr Term kStalls[] = {
    {"issued", "issued", "The front end issued an instruction."},
    {"sp_busy", "SPs busy", "A warp is ready, but the SPs still hold an earlier instruction."},
    {"integer_busy", "integer unit busy", "A warp is ready, but the integer unit is not."},
    {"double_busy", "double unit busy", "A warp is ready, but the double-precision unit is not."},
    {"sfu_busy", "SFUs busy", "A warp is ready, but the SFUs still hold an earlier instruction."},
    {"tensor_busy", "tensor cores busy", "A warp is ready, but the tensor cores are not."},
    {"shared_busy", "shared memory busy", "Shared memory is still making the passes of an earlier access."},
    {"memory_busy", "memory queue full", "The way to global memory can take no more requests."},
    {"texture_busy", "TEX busy", "The texture unit can take no more requests."},
    {"arithmetic_result", "arithmetic latency", "The next instruction needs a result that is still in the pipeline."},
    {"shared_result", "shared latency", "The next instruction needs a value from shared memory."},
    {"constant_result", "constant latency", "The next instruction needs a value from constant memory."},
    {"memory_result", "memory latency", "The next instruction needs a value from global or local memory."},
    {"texture_result", "texture latency", "The next instruction needs a value from the texture unit."},
    {"barrier", "barrier", "Warps wait at a barrier for the rest of their block."},
    {"branch", "branch", "A branch is being resolved, or the next instruction fetched."},
    {"fence", "fence", "Warps wait for their stores to be done."},
    {"sleep", "sleep", "Warps have asked to sleep."},
    {"not_picked", "not picked", "The warp is ready, but the front end picked another."},
    {"no_warp", "no warp", "The SM has no warp to run: the launch is starting, ending or too small."},
};
static_assert(std::size(kStalls) == results::kStalls);

constexpr Term kUnits[] = {
    {"sp", "SPs", "Stream processors: multiply-add, add, multiply and conversion."},
    {"integer", "integer units", "Integer arithmetic, logic and comparison."},
    {"double", "double units", "Double-precision arithmetic."},
    {"sfu", "SFUs", "Special function units: sine, cosine, logarithm, reciprocal and the like."},
    {"tensor", "tensor cores", "Products of small matrices."},
    {"shared", "shared memory", "The banks of shared memory."},
    {"load_store", "load-store units", "The SM's way to global and local memory."},
    {"texture", "TEX", "The texture unit of a TPC."},
    {"none", "no unit", "An instruction that takes an issue slot and nothing more."},
};
static_assert(std::size(kUnits) == results::kUnits + 1);

}  // namespace

const Term& term_of(results::Cause cause) { return kCauses[static_cast<std::size_t>(cause)]; }
const Term& term_of(results::Stall stall) { return kStalls[static_cast<std::size_t>(stall)]; }
const Term& term_of(results::Unit unit) { return kUnits[static_cast<std::size_t>(unit)]; }

}  // namespace warpsim::advice
