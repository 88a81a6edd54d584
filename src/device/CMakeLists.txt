add_subdirectory(settings)
warpsim_library(device EXCEPT settings
                USES warpsim::advice $<TARGET_NAME_IF_EXISTS:warpsim_check> warpsim::exec $<TARGET_NAME_IF_EXISTS:warpsim_findings> warpsim::gpu warpsim::journal
                     warpsim::lower warpsim::settings warpsim::timing cuda::headers)
