# Gathers, in the build folder's licenses/, the licences of the third-party code that is built in or installed.
# Installations and bundles carry that folder, and no package is made while a part's folder in it is empty.
set(SMK_LICENSE_DIR ${PROJECT_BINARY_DIR}/licenses)
file(MAKE_DIRECTORY ${SMK_LICENSE_DIR})

# smk_collect_licenses(PART PATTERN...): copies what the first pattern with a match names into licenses/PART.
function(smk_collect_licenses part)
  file(MAKE_DIRECTORY ${SMK_LICENSE_DIR}/${part})
  foreach(pattern ${ARGN})
    file(GLOB texts ${pattern})
    if(texts)
      file(COPY ${texts} DESTINATION ${SMK_LICENSE_DIR}/${part} FOLLOW_SYMLINK_CHAIN NO_SOURCE_PERMISSIONS)
      return()
    endif()
  endforeach()
endfunction()

# The CUDA runtime and CUB are linked in. The patterns are for NVIDIA's installer, its wheels, its Debian packages and
# Debian's own.
if(SPARSEMARK_HAS_CUDA)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
  set(release ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  smk_collect_licenses(cuda-runtime ${toolkit}/EULA.txt ${toolkit}/dist-info/nvidia_cuda_runtime-*/licenses/*
                       /usr/share/doc/cuda-cudart-${release}/copyright /usr/share/doc/nvidia-cuda-dev/copyright)

  # A toolkit states CUB's licence only in the comment that opens each of its headers.
  find_file(SPARSEMARK_CUB_HEADER cub/device/device_radix_sort.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS}
            PATH_SUFFIXES cccl REQUIRED)
  mark_as_advanced(SPARSEMARK_CUB_HEADER)
  file(READ ${SPARSEMARK_CUB_HEADER} header LIMIT 4096)
  string(REGEX REPLACE "\n\n.*" "\n" notice "${header}")
  file(WRITE ${SMK_LICENSE_DIR}/cub/copyright "${notice}")
endif()
