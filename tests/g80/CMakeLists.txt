# The programs behind docs/validation.md; `make validate` uses the same builds.
set(validation ${PROJECT_SOURCE_DIR}/validation/g80)
file(GLOB programs CONFIGURE_DEPENDS ${validation}/*.cu)
warpsim_cuda_programs(${programs} FLAGS -O2 -lineinfo)
warpsim_test(accuracy ${Python3_EXECUTABLE} ${validation}/validate.py ${WARPSIM} ${WARPSIM_PROGRAMS}/g80 check)
