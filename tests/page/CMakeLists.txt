warpsim_cuda_programs(launches.cu FLAGS -lineinfo)
warpsim_test(browser node --test ${PROJECT_SOURCE_DIR}/page/tests/page.test.mjs)
