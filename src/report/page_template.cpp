#include "report/page_template.hpp"

// The assembler takes in a file of this size in no time; as a literal it would cost the compiler seconds.
asm(".pushsection .rodata\n"
    "warpsim_page_template:\n"
    ".incbin \"" WARPSIM_PAGE
    "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char warpsim_page_template[];

namespace warpsim::report {

std::string_view page_template() { return warpsim_page_template; }

}  // namespace warpsim::report
