find_package(WgpuNative QUIET)
if(NOT WgpuNative_FOUND)
  message(STATUS "No wgpu-native: building without the wgsl peer (make WGSL=1 installs it)")
  return()
endif()

# shaders/NAME.wgsl becomes the string wgsl_NAME_source.
set(embedded "")
foreach(name grid levels loop_probe merge narrow scan value_f32 value_i32 value_u32)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shaders/${name}.wgsl)
  file(READ shaders/${name}.wgsl bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND embedded "const char wgsl_${name}_source[] = {${bytes} 0};\n")
endforeach()
file(CONFIGURE OUTPUT shaders.c CONTENT "@embedded@" @ONLY)

# The tests link the same objects as the module.
add_library(smk_wgsl OBJECT
  device.c job.c levels.c merge.c narrow.c peer.c queue.c scan.c ${CMAKE_CURRENT_BINARY_DIR}/shaders.c)
target_link_libraries(smk_wgsl PUBLIC smk_peer_api smk::wgpu)
set_target_properties(smk_wgsl PROPERTIES C_VISIBILITY_PRESET hidden)

smk_add_peer(wgsl LIBRARIES smk_wgsl)

# The copy that `make WGSL=1` put in the build folder goes with the peer, and so does its licence, which conda keeps in
# its package cache.
cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${WgpuNative_LIBRARY} own_copy)
if(own_copy)
  file(GLOB records ${PROJECT_BINARY_DIR}/wgpu/conda-meta/wgpu-native-*.json)
  set(license_patterns "")
  foreach(record ${records})
    file(READ ${record} json)
    string(JSON folder GET "${json}" extracted_package_dir)
    list(APPEND license_patterns ${folder}/info/licenses/*)
  endforeach()
  smk_collect_licenses(wgpu-native ${license_patterns})
  if(SPARSEMARK_INSTALL)
    install(FILES ${WgpuNative_LIBRARY} DESTINATION ${private_dir})
    set_target_properties(peer_wgsl PROPERTIES INSTALL_RPATH $ORIGIN/.. INSTALL_RPATH_USE_LINK_PATH OFF)
  endif()
endif()
