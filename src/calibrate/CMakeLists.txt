warpsim_library(calibrate COLD USES warpsim::base warpsim::gpu)

# The microbenchmarks travel as source, and are built for whichever card they find.
warpsim_embed(calibrate microbenchmarks microbenchmarks/*)
