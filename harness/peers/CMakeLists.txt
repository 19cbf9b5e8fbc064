# smk_add_peer(NAME SOURCES ... LIBRARIES ...): the module build/peers/NAME.so, as the target peer_NAME.
function(smk_add_peer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(peer_${name} MODULE ${ARG_SOURCES})
  target_link_libraries(peer_${name} PRIVATE smk_peer_api ${ARG_LIBRARIES})
  set_target_properties(peer_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET hidden
                                                LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/peers)
  smk_limit_exports(peer_${name})
  if(SPARSEMARK_INSTALL)
    install(TARGETS peer_${name} LIBRARY DESTINATION ${private_dir}/peers)
  endif()
endfunction()

smk_add_peer(suitesparse SOURCES suitesparse/graphblas.c suitesparse/peer.c suitesparse/spmv.c suitesparse/trsv.c
                         LIBRARIES smk_reference)
if(SPARSEMARK_HAS_CUDA)
  smk_add_peer(cusparse SOURCES cusparse/convert.c cusparse/job.c cusparse/merge.c cusparse/peer.c cusparse/probe.c
                                cusparse/spmv.c cusparse/trsv.c
                        LIBRARIES smk_reference CUDA::cusparse CUDA::cudart_static)
  # NVIDIA has deprecated the incomplete factorisations, so a later toolkit may lack them.
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES CUDA::cusparse)
  check_symbol_exists(cusparseDcsrilu02 cusparse.h SPARSEMARK_HAS_CSRILU02)
  check_symbol_exists(cusparseDcsric02 cusparse.h SPARSEMARK_HAS_CSRIC02)
  unset(CMAKE_REQUIRED_LIBRARIES)
  if(SPARSEMARK_HAS_CSRILU02 AND SPARSEMARK_HAS_CSRIC02)
    target_sources(peer_cusparse PRIVATE cusparse/factor.c)
    target_compile_definitions(peer_cusparse PRIVATE HAS_INCOMPLETE_FACTORS)
  endif()
endif()
add_subdirectory(direct)
add_subdirectory(wgsl)
