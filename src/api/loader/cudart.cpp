// libcudart, for programs built with `-cudart shared`, or libcublas: a jump for each entry point, and nothing else.

#include "api/loader/route.hpp"

#define WARPSIM_ROUTE(name, definition)                                                     \
  constinit warpsim::api::Route route_to_##name{warpsim_resolve_route, #name, #definition}; \
  asm(".pushsection .text\n"                                                                \
      ".globl " #name                                                                       \
      "\n"                                                                                  \
      ".type " #name ", @function\n" #name                                                  \
      ":\n"                                                                                 \
      "  lea route_to_" #name                                                               \
      "(%rip), %r11\n"                                                                      \
      "  jmp *(%r11)\n"                                                                     \
      ".popsection");

// NOLINTNEXTLINE(bugprone-reserved-identifier): the names are CUDA's.
#include WARPSIM_ROUTES
