# Builds every kernel in lib/device/kernels.def for a backend, in each of its types.
set(SMK_KERNEL_LIST ${PROJECT_SOURCE_DIR}/lib/device/kernels.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SMK_KERNEL_LIST})
file(STRINGS ${SMK_KERNEL_LIST} SMK_KERNELS REGEX "^SMK_KERNEL")

set(SMK_TYPES_U32 U32)
set(SMK_TYPES_WORDS U32 U64)
set(SMK_TYPES_FLOATS F32 F64)
set(SMK_TYPES_NUMBERS F32 F64 I32 U32)

# Each type's name in the dialect, the unsigned type of its width, and its bytes.
set(SMK_TYPE_F32 float uint 4)
set(SMK_TYPE_F64 double uint64_t 8)
set(SMK_TYPE_I32 int uint 4)
set(SMK_TYPE_U32 uint uint 4)
set(SMK_TYPE_U64 uint64_t uint64_t 8)

macro(smk_parse_kernel line)
  string(REGEX REPLACE "^SMK_KERNEL\\((.*)\\)$" "\\1" fields "${line}")
  string(REPLACE ", " ";" fields "${fields}")
  list(POP_FRONT fields folder name params types modes threads)
  set(dtypes ${SMK_TYPES_${types}})
endmacro()

# Sets `result` to one generated .cu file for each folder of kernels: nvcc takes longer to start than to compile one.
function(smk_cuda_kernels result)
  foreach(line IN LISTS SMK_KERNELS)
    smk_parse_kernel("${line}")
    set(cuda_types)
    foreach(dtype ${dtypes})
      list(GET SMK_TYPE_${dtype} 0 value)
      list(APPEND cuda_types ${value})
    endforeach()
    list(JOIN cuda_types ", " cuda_types)
    configure_file(${PROJECT_SOURCE_DIR}/backends/cuda/kernel.cu.in cuda/${name}.cuh @ONLY)
    string(APPEND includes_${folder} "#include \"${name}.cuh\"\n")
    list(APPEND folders ${folder})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    file(CONFIGURE OUTPUT cuda/${folder}.cu CONTENT "${includes_${folder}}")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/cuda/${folder}.cu)
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Sets `result` to a generated C file that holds all the SPIR-V, and the files that it includes. The environment's
# SMK_BUILT_SHADERS may name that file in another build of the same sources.
function(smk_vulkan_kernels result)
  if(DEFINED ENV{SMK_BUILT_SHADERS})
    set(${result} "$ENV{SMK_BUILT_SHADERS}" PARENT_SCOPE)
    return()
  endif()
  set(out ${CMAKE_CURRENT_BINARY_DIR}/spirv)
  foreach(line IN LISTS SMK_KERNELS)
    smk_parse_kernel("${line}")
    configure_file(${PROJECT_SOURCE_DIR}/backends/vulkan/kernel.comp.in ${out}/${name}.comp @ONLY)
    foreach(dtype ${dtypes})
      set(type ${SMK_TYPE_${dtype}})
      list(POP_FRONT type value word bytes)
      set(shader ${name}_${dtype})
      add_custom_command(
        OUTPUT ${out}/${shader}.inc
        COMMAND ${SPARSEMARK_GLSLC} --target-env=vulkan1.2 -O -Werror -mfmt=c -Dvalue=${value} -Dword=${word}
                -DVALUE_BYTES=${bytes}U -I${PROJECT_SOURCE_DIR}/lib -I${PROJECT_SOURCE_DIR}/backends
                -MD -MF ${out}/${shader}.d -o ${out}/${shader}.inc ${out}/${name}.comp
        DEPENDS ${out}/${name}.comp
        DEPFILE ${out}/${shader}.d
        COMMENT "Compiling ${shader} to SPIR-V"
        VERBATIM)
      list(APPEND sources ${out}/${shader}.inc)
      string(APPEND arrays "static const uint32_t ${shader}[] =\n#include \"${shader}.inc\"\n;\n")
      string(APPEND table "    [smk_kernel_${name}][SMK_${dtype}] = {${shader}, sizeof ${shader} / sizeof(uint32_t)},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${out}/shaders.c CONTENT "#include \"vulkan/vulkan_device.h\"\n${arrays}
const smk_vk_shader smk_vk_shaders[SMK_KERNEL_COUNT][SMK_DTYPE_END] = {\n${table}};\n")
  set(${result} ${out}/shaders.c ${sources} PARENT_SCOPE)
endfunction()
