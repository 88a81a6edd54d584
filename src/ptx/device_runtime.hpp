#pragma once

#include "ptx/unit.hpp"

namespace warpsim::ptx {

/// NVIDIA's device runtime (libcudadevrt) is a thin layer over private calls into its driver. If the unit is that
/// library, its text is replaced: launches from the device become calls that the simulated device answers by name,
/// and the grid's barrier becomes plain PTX.
void replace_device_runtime(Unit& unit);

}  // namespace warpsim::ptx
