#pragma once

// From the driver's structures to the device's, for streams and for the nodes of graphs alike.

#include <memory>

#include "api/driver/call.hpp"
#include "device/allocations.hpp"
#include "device/work.hpp"

namespace warpsim::api::driver {

/// A CUfunction, or a CUkernel in the current context.
std::shared_ptr<device::Function> function_of(const void* handle);

/// The arguments are in `parameters`, or in a buffer that `extra` names.
device::Launch to_launch(const void* function, Dim3 grid, Dim3 block, unsigned shared_bytes, void** parameters,
                         void** extra);

/// Sets the cluster and whether it is cooperative. Throws for an attribute that asks for what is not supported.
void apply_attributes(const CUlaunchConfig& configuration, device::Launch& launch);

/// Checks that what is said to be device memory is.
device::Copy to_copy(const CUDA_MEMCPY3D& parameters);

/// Nothing, for the operations that only order memory.
device::Work to_work(const CUstreamBatchMemOpParams& operation);

}  // namespace warpsim::api::driver
