#include "ir/module.hpp"
