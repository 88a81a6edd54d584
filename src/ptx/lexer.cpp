#include "ptx/limits.hpp"
