if(NOT TARGET cmocka)
  return()
endif()

find_package(ZLIB REQUIRED)
add_library(library_test_support OBJECT support.c reference_metrics.c public_data.c sites/cost_tables.c)
target_link_libraries(library_test_support PUBLIC centrik_objects cmocka ZLIB::ZLIB)
target_include_directories(library_test_support PUBLIC .)

# Each test_NAME.c is a test. PoCL shows two devices, so that `device=all` means several shards.
# Saving a binary makes PoCL compile each kernel a second time, so these keep none.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS test_*.c)
list(FILTER test_files EXCLUDE REGEX "test_races.c$")
foreach(file ${test_files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${name})
  centrik_add_test(${name} SOURCES ${file} LIBRARIES library_test_support centrik_objects
                   ENVIRONMENT "POCL_DEVICES=pthread pthread" CENTRIK_CACHE_DIR=off)
endforeach()

# The same bits with other libm routines, and on Rusticl, which flushes subnormals.
centrik_add_command_test(portable_bits_libm COMMAND test_portable_bits *haversine*
                         ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2)
if(EXISTS /etc/OpenCL/vendors/rusticl.icd AND NOT CENTRIK_SANITIZE)
  centrik_add_command_test(portable_bits_rusticl COMMAND test_portable_bits *single*
                           ENVIRONMENT OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd
                                       RUSTICL_ENABLE=llvmpipe LP_NATIVE_VECTOR_WIDTH=128
                                       CENTRIK_DEVICE=cpu)
endif()

centrik_fail_calls(test_fault_injection clCreateContext clCreateCommandQueue clCreateBuffer clCreateKernel
                   clCreateProgramWithSource clBuildProgram clSetKernelArg clEnqueueNDRangeKernel
                   clEnqueueWriteBuffer clEnqueueReadBuffer clEnqueueFillBuffer clEnqueueMapBuffer
                   clEnqueueUnmapMemObject clCreateProgramWithBinary clGetPlatformIDs clGetDeviceIDs
                   clGetPlatformInfo clGetDeviceInfo clGetProgramInfo
                   clEnqueueMarkerWithWaitList clEnqueueNativeKernel clWaitForEvents clFlush
                   clFinish)

centrik_fail_calls(test_thread_pool)

# Oclgrind preloads itself, which AddressSanitizer does not allow. It reports a fault in its
# output, each time with the kernel's name, and not in its exit status.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT CENTRIK_SANITIZE)
  add_executable(test_races device/test_races.c)
  target_link_libraries(test_races PRIVATE library_test_support centrik_objects)
  set_target_properties(test_races PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  centrik_add_command_test(races COMMAND ${OCLGRIND} --data-races --check-api --compute-units 1
                                         --max-errors 5 $<TARGET_FILE:test_races>)
  set_tests_properties(races PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel:|Oclgrind|OCLGRIND")
endif()
