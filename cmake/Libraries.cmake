# What the public libraries have in common: their exports, their names in other projects, and their installation.
include(GNUInstallDirs)
set(SMK_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/sparsemark)

# An installed file looks in the folders that it was linked from, unless they are the system's or the project's own.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Hidden visibility alone would let through the C++ standard library's templates.
function(smk_limit_exports target)
  set(map ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${map}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

# Makes `target`, whose headers are in include/ beside it, sparsemark::`component`, here and once installed.
function(smk_publish_library target component)
  add_library(sparsemark::${component} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${component})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    smk_limit_exports(${target})
  endif()
  if(SPARSEMARK_INSTALL)
    install(TARGETS ${target} EXPORT sparsemark-${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT sparsemark-${component} NAMESPACE sparsemark:: DESTINATION ${SMK_PACKAGE_DIR}
            FILE ${component}-targets.cmake)
    install(DIRECTORY include/ TYPE INCLUDE)
  endif()
endfunction()
