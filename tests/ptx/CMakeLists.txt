warpsim_unit_tests(warpsim::ptx)

# One small kernel in each container that nvcc can put it in. The tests read them from IMAGES.
set(images ${CMAKE_CURRENT_BINARY_DIR}/images)
file(MAKE_DIRECTORY ${images})
target_compile_definitions(ptx_test PRIVATE IMAGES="${images}")

function(add_image name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/scale.cu)
  add_custom_command(OUTPUT ${images}/${name} DEPENDS ${source} VERBATIM
                     COMMAND ${NVCC} -w ${ARGN} ${source} -o ${images}/${name})
  add_custom_target(ptx.${name} DEPENDS ${images}/${name})
  add_dependencies(ptx_tests ptx.${name})
endfunction()

add_image(targets.fatbin -fatbin -gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=[compute_90,sm_90])
add_image(lz4.fatbin -fatbin -arch=compute_80 --compress-mode=speed)
add_image(lines.cubin -cubin -arch=sm_90 -lineinfo)
add_image(bare.cubin -cubin -arch=sm_90)
add_image(relocatable.o -dc -arch=sm_90)
