# CPack runs this between installing into its staging folder and packing that.
file(GLOB parts "${CPACK_SPARSEMARK_LICENSE_DIR}/*")
foreach(part IN LISTS parts)
  file(GLOB texts "${part}/*")
  if(NOT texts)
    cmake_path(GET part FILENAME name)
    message(FATAL_ERROR "The package would hold code of ${name}, whose licence was not found: put it in ${part}")
  endif()
endforeach()
