# The npu_op_* functions, which build an operator project into a vendor tree and its installer.
include_guard(GLOBAL)

set(_toprope_host_flags -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 CACHE INTERNAL "")
# Rows of "<op>,<compute units>,<options>", and of "<op>,<compute units>,<folder>,<file>".
file(WRITE "${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini" "")
file(WRITE "${ASCEND_AUTOGEN_PATH}/kernel_sources.ini" "")

# npu_op_package(<name> TYPE RUN|SHARED [CONFIG INSTALL_PATH <folder> ...])
# RUN makes an installer. SHARED leaves op_api/ and the rest in the folder, to be linked where it is.
function(npu_op_package name)
    cmake_parse_arguments(PARSE_ARGV 1 package "CONFIG" "TYPE;INSTALL_PATH" "")
    if(NOT package_INSTALL_PATH)
        set(package_INSTALL_PATH "${CMAKE_BINARY_DIR}")
    endif()
    if(package_TYPE STREQUAL "RUN")
        set(tree "${CMAKE_BINARY_DIR}/packages/vendors/${name}")
        add_custom_target(package ALL VERBATIM
            COMMAND "${TOPROPE_TOOLKIT}/bin/op_installer" "${tree}" "${package_INSTALL_PATH}")
    elseif(package_TYPE STREQUAL "SHARED")
        set(tree "${package_INSTALL_PATH}")
        add_custom_target(package ALL)
    else()
        message(FATAL_ERROR "Toprope does not support npu_op_package(TYPE ${package_TYPE}). Use RUN or SHARED.")
    endif()
    add_custom_target(binary)
    add_dependencies(package binary)
    set_property(GLOBAL PROPERTY TOPROPE_VENDOR_TREE "${tree}")
    # Scripts build the target `install`, which exists only if there is something to do.
    install(CODE "message(STATUS [[The package is in ${package_INSTALL_PATH}]])")
endfunction()

# npu_op_code_gen(SRC <source>... PACKAGE <name> OUT_DIR <folder> [COMPILE_OPTIONS <option>...])
# Runs now, because projects glob for what it writes.
function(npu_op_code_gen)
    cmake_parse_arguments(PARSE_ARGV 0 generated "" "PACKAGE;OUT_DIR;JOIN_OP_DEF" "SRC;COMPILE_OPTIONS;OPTIONS")
    set(library "${generated_OUT_DIR}/libascend_all_ops.so")
    file(MAKE_DIRECTORY "${generated_OUT_DIR}")
    execute_process(
        COMMAND "${CMAKE_CXX_COMPILER}" ${_toprope_host_flags} -shared -fPIC ${generated_COMPILE_OPTIONS}
                -isystem "${TOPROPE_TOOLKIT}/include" ${generated_SRC} "-L${TOPROPE_TOOLKIT}/lib64" -lregister
                -o "${library}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND "${TOPROPE_TOOLKIT}/bin/op_build" "${library}" "${generated_OUT_DIR}"
                    COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generated_SRC})

    get_property(tree GLOBAL PROPERTY TOPROPE_VENDOR_TREE)
    file(GLOB headers "${generated_OUT_DIR}/aclnn_*.h")
    file(COPY ${headers} DESTINATION "${tree}/op_api/include")
    file(COPY "${generated_OUT_DIR}/op_proto.h" DESTINATION "${tree}/op_proto/inc")
endfunction()

# npu_op_library(<target> ACLNN|TILING|GRAPH|TF_PLUGIN <source>...)
function(npu_op_library target kind)
    set(place_ACLNN op_api/lib cust_opapi)
    set(place_TILING op_impl/ai_core/tbe/op_tiling optiling)
    set(place_GRAPH "op_proto/lib/linux/${CMAKE_SYSTEM_PROCESSOR}" cust_opsproto_rt2.0)
    set(place_TF_PLUGIN framework/tensorflow cust_tf_parsers)
    if(NOT place_${kind})
        message(FATAL_ERROR "npu_op_library: the type is ACLNN, TILING, GRAPH or TF_PLUGIN, not ${kind}")
    endif()
    list(POP_FRONT place_${kind} folder name)
    get_property(tree GLOBAL PROPERTY TOPROPE_VENDOR_TREE)
    add_library(${target} SHARED ${ARGN})
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${tree}/${folder}" OUTPUT_NAME ${name}
                          CXX_VISIBILITY_PRESET hidden SKIP_BUILD_RPATH ON)
    target_compile_options(${target} PRIVATE ${_toprope_host_flags})
    target_link_libraries(${target} PRIVATE toprope::toolkit)
endfunction()

# npu_op_kernel_library(<target> SRC_BASE <folder> TILING_LIBRARY <target>)
function(npu_op_kernel_library target)
    cmake_parse_arguments(PARSE_ARGV 1 kernels "" "SRC_BASE;TILING_LIBRARY" "")
    get_filename_component(base "${kernels_SRC_BASE}" ABSOLUTE)
    get_property(tree GLOBAL PROPERTY TOPROPE_VENDOR_TREE)
    add_custom_target(${target} VERBATIM
        COMMAND "${TOPROPE_TOOLKIT}/bin/op_kernels" "$<TARGET_FILE:${kernels_TILING_LIBRARY}>" "${base}"
                "${ASCEND_AUTOGEN_PATH}" "${tree}" ${ASCEND_COMPUTE_UNIT})
    add_dependencies(${target} ${kernels_TILING_LIBRARY})
    add_dependencies(binary ${target})
endfunction()

# npu_op_kernel_sources(<target> [OP_TYPE <op>] [KERNEL_DIR <folder>] [COMPUTE_UNIT <unit>...] [KERNEL_FILE <file>])
function(npu_op_kernel_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 kernel "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "COMPUTE_UNIT")
    if(NOT kernel_OP_TYPE)
        set(kernel_OP_TYPE ALL)
    endif()
    file(APPEND "${ASCEND_AUTOGEN_PATH}/kernel_sources.ini"
         "${kernel_OP_TYPE},${kernel_COMPUTE_UNIT},${kernel_KERNEL_DIR},${kernel_KERNEL_FILE}\n")
endfunction()

# add_ops_compile_options(<op>|ALL [COMPUTE_UNIT <unit>...] OPTIONS <option>...), as older projects spell it.
function(add_ops_compile_options op)
    cmake_parse_arguments(kernel "" "" "COMPUTE_UNIT;OPTIONS" ${ARGN})
    file(APPEND "${ASCEND_AUTOGEN_PATH}/custom_compile_options.ini"
         "${op},${kernel_COMPUTE_UNIT},${kernel_OPTIONS}\n")
endfunction()

# npu_op_kernel_options(<target> <op>|ALL [COMPUTE_UNIT <unit>...] OPTIONS <option>...)
function(npu_op_kernel_options target)
    add_ops_compile_options(${ARGN})
endfunction()

# npu_op_package_add(<name> LIBRARY <target>...) or (<name> FILES <file>... TYPE <type> [PACKAGE_PATH <folder>])
function(npu_op_package_add name)
    cmake_parse_arguments(PARSE_ARGV 1 added "" "TYPE;PACKAGE_PATH" "LIBRARY;FILES")
    if(added_LIBRARY)
        add_dependencies(package ${added_LIBRARY})
    endif()
    if(added_TYPE STREQUAL "ACLNN")
        set(added_PACKAGE_PATH "op_api/include/${added_PACKAGE_PATH}")
    elseif(added_TYPE STREQUAL "GRAPH")
        set(added_PACKAGE_PATH "op_proto/inc/${added_PACKAGE_PATH}")
    endif()
    get_property(tree GLOBAL PROPERTY TOPROPE_VENDOR_TREE)
    file(COPY ${added_FILES} DESTINATION "${tree}/${added_PACKAGE_PATH}")
endfunction()

function(npu_op_device_tiling_library)
    message(FATAL_ERROR "Toprope does not support tiling on the device (npu_op_device_tiling_library)")
endfunction()

function(ascendc_device_library)
    message(FATAL_ERROR "Toprope does not support tiling on the device (ascendc_device_library)")
endfunction()
