#pragma once

#include <string_view>

namespace warpsim::report {

/// page/index.html with its styles and scripts bundled into it, and `{{data}}` where the profile goes.
std::string_view page_template();

}  // namespace warpsim::report
