#pragma once

// Figures and names as people read them.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "advice/metrics.hpp"
#include "base/dim3.hpp"

namespace warpsim::report {

std::string as_count(std::uint64_t count);                         ///< "1,234,567"
std::string as_count(std::uint64_t count, std::string_view noun);  ///< "1 launch", "2 launches"
std::string as_percent(double share);                              ///< "42%"
std::string as_time(double seconds);                               ///< "12.3 µs"
std::string as_rate(double per_second, std::string_view unit);     ///< "86.4 GB/s"
std::string as_size(std::uint64_t bytes);                          ///< "16 KB"
std::string as_shape(Dim3 shape);                                  ///< "16 x 16"
std::string as_place(const advice::Location& location);            ///< "reduce.cu:12"

/// In characters, as a terminal lays them out.
std::size_t width_of(std::string_view text);

/// A user's text, with nothing left in it that a terminal would obey, and cut to at most `width` characters.
std::string printable(std::string_view text, std::size_t width);

/// A kernel's name, printable. One that does not fit loses its namespaces before its end.
std::string short_name(std::string_view name, std::size_t width);

/// How close the card's model comes to the real card.
std::string accuracy_of(const gpu::Card& card);

}  // namespace warpsim::report
