# libFuzzer steers by the coverage of the code under test, so the libraries need its instrumentation too.
function(psgate_instrument folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    psgate_instrument(${subfolder})
  endforeach()
endfunction()

foreach(layer ccsid codec broker gateway)
  psgate_instrument(${PROJECT_SOURCE_DIR}/${layer})
endforeach()

add_library(psgate_fuzz_support STATIC application.cpp checks.cpp input.cpp mutator.cpp plan.cpp rig.cpp)
# It needs libFuzzer, which write_seeds does not have.
set_source_files_properties(mutator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
psgate_target(psgate_fuzz_support)
target_link_libraries(psgate_fuzz_support PUBLIC psgate_server psgate_tools $<TARGET_NAME_IF_EXISTS:psgate_inspect>)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
foreach(source IN LISTS sources)
  string(REPLACE _fuzzer.cpp "" name ${source})
  set(fuzzer ${name}_fuzzer)
  add_executable(${fuzzer} ${source})
  psgate_target(${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE psgate_fuzz_support)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})

  # Only the corpus: even with a fixed seed, libFuzzer tries other inputs on another machine.
  add_test(NAME ${fuzzer}
           COMMAND ${fuzzer} -runs=0 -timeout=100 -artifact_prefix=${CMAKE_CURRENT_BINARY_DIR}/${name}-
                   -dict=fuzz/${name}.dict testdata/fuzz/${name}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_executable(write_seeds
  seeds/compression.cpp seeds/conversations.cpp seeds/main.cpp seeds/message_channels.cpp
  seeds/messages.cpp seeds/network.cpp seeds/plans.cpp)
psgate_target(write_seeds)
target_link_libraries(write_seeds PRIVATE psgate_fuzz_support)
