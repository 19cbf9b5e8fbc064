include(NvidiaLibraries)

add_library(smk_peer_cuda OBJECT job.c peer.c probe.c tune.c uploads.c)
target_link_libraries(smk_peer_cuda PUBLIC smk_peer_api smk_reference CUDA::cudart_static)
set_target_properties(smk_peer_cuda PROPERTIES C_VISIBILITY_PRESET hidden)

# smk_add_peer, for a peer that looks for NVIDIA's libraries first in the folder `wheels` beside its own folder.
function(smk_add_cuda_peer name)
  smk_add_peer(${name} ${ARGN} smk_peer_cuda)
  set(wheels $ORIGIN/../wheels/nvidia/cu${SMK_CUDA_MAJOR}/lib)
  set_target_properties(peer_${name} PROPERTIES INSTALL_RPATH ${wheels})
  # RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, which often names the toolkit and its older cuSPARSE.
  target_link_options(peer_${name} PRIVATE LINKER:--disable-new-dtags)
endfunction()
