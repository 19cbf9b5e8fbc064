add_library(smk_peer_system OBJECT system.c)
target_link_libraries(smk_peer_system PUBLIC smk_reference)
set_target_properties(smk_peer_system PROPERTIES C_VISIBILITY_PRESET hidden)

foreach(solver klu umfpack cholmod)
  smk_add_peer(${solver} SOURCES peer.c LIBRARIES smk_peer_system)
  target_compile_definitions(peer_${solver} PRIVATE SOLVER=ref_${solver})
endforeach()

# NVIDIA has deprecated cusolverRf, so a toolkit may lack it.
if(SPARSEMARK_HAS_CUDA AND TARGET CUDA::cusolver)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_LIBRARIES CUDA::cusolver)
  check_symbol_exists(cusolverRfRefactor cusolverRf.h SPARSEMARK_HAS_CUSOLVERRF)
  if(SPARSEMARK_HAS_CUSOLVERRF)
    smk_add_peer(cusolverrf SOURCES cusolverrf.c LIBRARIES smk_peer_system CUDA::cusolver CUDA::cudart_static)
    target_compile_definitions(peer_cusolverrf PRIVATE DISABLE_CUSOLVER_DEPRECATED)
  endif()
endif()
