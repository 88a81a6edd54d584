add_subdirectory(settings)
warpsim_library(device EXCEPT settings
                USES warpsim::advice warpsim::check warpsim::exec warpsim::findings warpsim::gpu warpsim::jit
                     warpsim::journal warpsim::lower warpsim::settings warpsim::timing cuda::headers)
