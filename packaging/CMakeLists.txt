# `make install` and `make package`. The command finds lib/warpsim from its own path, so the tree can be moved.

install(PROGRAMS $<TARGET_FILE:warpsim> DESTINATION bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ../gpus ../examples DESTINATION share/warpsim PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY ../docs DESTINATION share/doc/warpsim)
install(FILES ../LICENSE DESTINATION share/doc/warpsim RENAME copyright)
install(FILES warpsim.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME warpsim)
install(FILES completion.zsh DESTINATION share/zsh/site-functions RENAME _warpsim)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The warpsim project")
set(CPACK_PACKAGE_DESCRIPTION "Runs programs built with nvcc on a machine with no GPU, finds their races and bad accesses,
and times them cycle by cycle on a model of a real card.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES OFF)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nvidia-cuda-toolkit, slurm-client")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
