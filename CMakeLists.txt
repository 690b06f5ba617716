cmake_minimum_required(VERSION 3.22...3.31)
project(toprope VERSION 0.1.0 LANGUAGES C CXX)

option(TOPROPE_WERROR "Treat compiler warnings as errors" OFF)
option(TOPROPE_TESTS "Build the tests and benchmarks" ON)
set(TOPROPE_SANITIZE "" CACHE STRING "Value of -fsanitize=, such as address,undefined")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

include(cmake/flags.cmake)
include(cmake/staging.cmake)

set(parts src src/capi src/cli toolkit)
foreach(part IN LISTS parts)
    add_subdirectory(${part})
endforeach()
if(TOPROPE_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(bench)
endif()

toprope_stage(include include)
toprope_stage(toolkit/include share/toprope/toolkit/include)
toprope_stage(abi share/toprope/toolkit/include)
include(cmake/translations.cmake)
toprope_finish_staging()
include(cmake/install.cmake)
