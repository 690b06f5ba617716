find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The engine: all that a process needs to build and run kernels. Kernels and acl programs link against it.
add_library(toprope_engine SHARED)
target_include_directories(toprope_engine PUBLIC "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(toprope_engine PUBLIC TOPROPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(toprope_engine PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
# Calls within the library go straight to their function, not through its table of imports.
target_link_options(toprope_engine PRIVATE LINKER:-Bsymbolic-functions)
# Its few thread-local variables are reached without a call.
target_compile_options(toprope_engine PRIVATE -ftls-model=initial-exec)

# What only the command needs, as a library so that unit tests can reach it.
add_library(toprope_tools INTERFACE)
target_link_libraries(toprope_tools INTERFACE toprope_engine)

function(_toprope_link_packages target)
    foreach(package IN LISTS ARGN)
        pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
        target_link_libraries(${target} PUBLIC PkgConfig::${package})
    endforeach()
endfunction()

# Adds this folder's C files to the engine. The arguments are the pkg-config packages that they need.
function(toprope_engine_module)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    target_sources(toprope_engine PRIVATE ${sources})
    _toprope_link_packages(toprope_engine ${ARGN})
endfunction()

# Makes this folder's C files the static library toprope_<name>, a part of toprope_tools.
function(toprope_tool_module name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    add_library(toprope_${name} STATIC ${sources})
    target_link_libraries(toprope_${name} PUBLIC toprope_engine)
    target_link_libraries(toprope_tools INTERFACE toprope_${name})
    _toprope_link_packages(toprope_${name} ${ARGN})
endfunction()

# Copies a file, or a folder's contents, into <destination> under the build folder.
function(toprope_stage source destination)
    get_filename_component(source "${source}" ABSOLUTE)
    if(IS_DIRECTORY "${source}")
        set(root "${source}")
        file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/*")
        list(FILTER names EXCLUDE REGEX "(^|/)(__pycache__|build)/")
    else()
        get_filename_component(root "${source}" DIRECTORY)
        get_filename_component(names "${source}" NAME)
    endif()
    foreach(name IN LISTS names)
        set_property(GLOBAL APPEND PROPERTY TOPROPE_STAGED_FROM "${root}/${name}")
        set_property(GLOBAL APPEND PROPERTY TOPROPE_STAGED_TO "${PROJECT_BINARY_DIR}/${destination}/${name}")
    endforeach()
endfunction()

function(toprope_finish_staging)
    get_property(sources GLOBAL PROPERTY TOPROPE_STAGED_FROM)
    get_property(copies GLOBAL PROPERTY TOPROPE_STAGED_TO)
    foreach(source copy IN ZIP_LISTS sources copies)
        add_custom_command(OUTPUT "${copy}" DEPENDS "${source}" COMMAND cp "${source}" "${copy}" VERBATIM)
    endforeach()
    add_custom_target(toprope_staged ALL DEPENDS ${copies})
endfunction()
