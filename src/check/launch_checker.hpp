#pragma once

#include <memory>

#include "check/checker.hpp"
#include "check/scene.hpp"

namespace warpsim::check {

/// The observer that passes what a launch does to each of the detectors.
std::unique_ptr<LaunchObserver> make_launch_checker(Process& process, KernelFacts& facts, const events::Mark& work,
                                                    const LaunchInfo& launch);

}  // namespace warpsim::check
