#pragma once

#include <string>

namespace warpsim {

/// "scale(float*, int)" for "_Z5scalePfi". A name that is not mangled stays as it is.
std::string demangle(const std::string& name);

}  // namespace warpsim
