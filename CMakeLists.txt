cmake_minimum_required(VERSION 3.22...3.31)
project(toprope VERSION 0.1.0 LANGUAGES C CXX)

option(TOPROPE_WERROR "Treat compiler warnings as errors" OFF)
option(TOPROPE_TESTS "Build the tests and benchmarks" ON)
set(TOPROPE_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

include(cmake/flags.cmake)
include(cmake/modules.cmake)

# Every folder of src/ adds itself to the engine or to the command.
file(GLOB modules CONFIGURE_DEPENDS src/*/CMakeLists.txt toolkit/CMakeLists.txt python/CMakeLists.txt)
if(TOPROPE_TESTS)
    enable_testing()
    file(GLOB checks CONFIGURE_DEPENDS tests/unit/CMakeLists.txt bench/CMakeLists.txt)
endif()
foreach(list_file IN LISTS modules checks)
    get_filename_component(folder "${list_file}" DIRECTORY)
    add_subdirectory("${folder}")
endforeach()

toprope_stage(include include)
toprope_stage(toolkit/include share/toprope/toolkit/include)
toprope_stage(include share/toprope/toolkit/include)
toprope_finish_staging()
include(cmake/install.cmake OPTIONAL)
