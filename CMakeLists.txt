cmake_minimum_required(VERSION 3.25)
project(psgate VERSION 0.1.0 DESCRIPTION "A gateway for IBM MQ queued publish/subscribe" LANGUAGES CXX)

option(PSGATE_TESTS "Build the tests" OFF)
option(PSGATE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(PSGATE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(tl-expected REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)  # For tests and benchmarks, as a client that is not ours.
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
# With the C library's, the broker's thread and the store's either share a lock or cannot share memory. Sanitizers bring
# their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(allocator mimalloc REQUIRED)
endif()

# Gives a product target the project's include root and warnings.
function(psgate_target name)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Designated initializers leave out fields on purpose.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
                                         $<$<BOOL:${PSGATE_WERROR}>:-Werror>)
endfunction()

add_subdirectory(ccsid)
add_subdirectory(codec)
add_subdirectory(broker)
add_subdirectory(gateway)
add_subdirectory(cli)

add_subdirectory(tests/support EXCLUDE_FROM_ALL)
if(PSGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
else()
  add_subdirectory(tests/crash EXCLUDE_FROM_ALL)
endif()
add_subdirectory(bench EXCLUDE_FROM_ALL)
if(PSGATE_FUZZ)
  add_subdirectory(fuzz)
endif()
include(packaging/product.cmake)
include(packaging/libraries.cmake)
