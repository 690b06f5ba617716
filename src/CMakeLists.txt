# Gives a target the C files of some folders, and the pkg-config packages that they need.
function(toprope_compose target)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FOLDERS;PACKAGES")
    list(TRANSFORM given_FOLDERS APPEND "/*.c")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${given_FOLDERS})
    list(FILTER sources EXCLUDE REGEX "/src/sim/simd/sets/[^/]*$")
    target_sources(${target} PRIVATE ${sources})
    foreach(package IN LISTS given_PACKAGES)
        pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
        target_link_libraries(${target} PUBLIC PkgConfig::${package})
    endforeach()
endfunction()

# The engine: all that a process needs to build and run kernels. Kernels and acl programs link against it.
add_library(toprope_engine SHARED)
toprope_compose(toprope_engine FOLDERS base report sim device operator acl compile project PACKAGES jansson libxxhash)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET GLOBAL sleef)
target_link_libraries(toprope_engine PUBLIC Threads::Threads m ${CMAKE_DL_LIBS} PRIVATE PkgConfig::sleef)
# It implements the C functions that the toolkit's acl and aclnn headers declare.
target_include_directories(toprope_engine PUBLIC . ../abi ../include PRIVATE ../toolkit/include)
target_compile_definitions(toprope_engine PUBLIC TOPROPE_VERSION="${PROJECT_VERSION}")
# Calls within the library go straight to their function, not through its table of imports.
target_link_options(toprope_engine PRIVATE LINKER:-Bsymbolic-functions)
# Its few thread-local variables are reached without a call.
target_compile_options(toprope_engine PRIVATE -ftls-model=initial-exec)

# Compiles the SIMD routines for one instruction set. The other arguments are its compiler flags.
function(toprope_instruction_set name)
    target_sources(toprope_engine PRIVATE sim/simd/sets/${name}.c)
    set_source_files_properties(sim/simd/sets/${name}.c PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
    toprope_instruction_set(avx2 -mavx2 -mfma -mf16c)
    toprope_instruction_set(avx512 -mavx512f -mavx512dq -mfma -mf16c)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    toprope_instruction_set(neon)
endif()

# What only the commands need, as a library so that unit tests can reach it.
add_library(toprope_tools STATIC)
toprope_compose(toprope_tools FOLDERS spec render tools PACKAGES yaml-0.1 sqlite3)
target_link_libraries(toprope_tools PUBLIC toprope_engine INTERFACE -Wl,--as-needed)

toprope_stage(project/installer.sh share/toprope)
toprope_stage(spec/reference/server.py share/toprope/reference)
toprope_stage(spec/reference/toprope_headroom.py share/toprope/reference)
toprope_stage(spec/reference/toprope_ties.py share/toprope/reference)
toprope_stage(tools/doctor/sample.asc share/toprope/doctor)
toprope_stage(tools/run/scratch_python.py share/toprope/run)
toprope_stage(tools/judge/harness share/toprope/judge)
toprope_stage(tools/judge/binding share/toprope/judge/binding)
toprope_stage(tools/new/files share/toprope/new)
toprope_stage(tools/notes/shipped share/toprope/notes)

# A rule's note is the NOTE comment of its source: see report/rules.def.
file(GLOB rules CONFIGURE_DEPENDS sim/check/rules/*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
foreach(rule IN LISTS rules)
    get_filename_component(id "${rule}" NAME_WE)
    string(REPLACE _ - id "${id}")
    file(READ "${rule}" source)
    if(NOT source MATCHES "\n/\\* NOTE\n---\n(.*\n)\\*/\n$")
        message(FATAL_ERROR "${rule} must end with a NOTE comment: see src/report/rules.def")
    endif()
    file(CONFIGURE OUTPUT notes/${id}.md CONTENT "---\nformat: 1\nid: @id@\n@CMAKE_MATCH_1@" @ONLY)
    toprope_stage("${CMAKE_CURRENT_BINARY_DIR}/notes/${id}.md" share/toprope/notes)
endforeach()
