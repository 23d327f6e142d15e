# Checks for the libraries that must be installed, so that the first error names their packages.
find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  message(FATAL_ERROR "The OpenCL headers and loader are missing. Install them:\n"
          "  apt install opencl-c-headers ocl-icd-opencl-dev\n"
          "  dnf install opencl-headers ocl-icd-devel\n"
          "  conda install ocl-icd opencl-headers")
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(file_libraries QUIET jansson inih zlib minizip libzstd)
endif()

if(CENTRIK_BUILD_CLI AND NOT file_libraries_FOUND)
  string(CONCAT advice "The command and model files need more libraries. Install them:\n"
         "  apt install pkg-config libjansson-dev libinih-dev zlib1g-dev libminizip-dev libzstd-dev")
  if(NOT SKBUILD OR CENTRIK_PORTABLE_WHEEL)
    message(FATAL_ERROR "${advice}\nor build the library alone with -DCENTRIK_BUILD_CLI=OFF.")
  endif()
  # The Python package clusters without them.
  message(WARNING "${advice}")
  set(CENTRIK_BUILD_CLI OFF)
endif()
