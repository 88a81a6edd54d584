#pragma once

#include <functional>
#include <memory>

#include "events/host_observer.hpp"
#include "results/finding.hpp"

namespace warpsim::check {

/// Takes a finding as soon as it is made, so that a crash loses nothing, and again with the count of any further
/// occurrences when its launch ends. report::gather_findings adds them up.
using FindingSink = std::function<void(const results::Finding&)>;

/// The observer that finds bugs. A process has one, for all its devices and contexts.
///
/// It finds most where allocations lie well apart and freed addresses are not soon used again: an access that lands
/// in another live allocation looks like a good one.
std::unique_ptr<events::HostObserver> make_checker(FindingSink sink);

}  // namespace warpsim::check
