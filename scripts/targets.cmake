# How the project's targets are declared.

# Gives a target the project's include root and warnings.
function(psgate_target name)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Designated initializers leave out fields on purpose.
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
                                         $<$<BOOL:${PSGATE_WERROR}>:-Werror>)
  # GCC 12 wrongly finds the first in std::variant, and the second in any source that a unity build includes.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-subobject-linkage>)
  # A message takes hundreds of calls into shared libraries, each of which would otherwise go through a stub. The
  # sections are for cli/hot_functions.ld.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-fno-plt -ffunction-sections>)
endfunction()

# For a target that no message passes through, where the time to compile matters more than the time to run.
function(psgate_optimise_lightly name)
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# For one that every message passes through. It is one large unit, in which GCC would soon reach its usual limit, and
# then not inline even the move of a string. The broker and the codec would take over twice as long to compile so.
function(psgate_optimise_fully name)
  # GCC 12 wrongly finds overlapping copies in the strings that it then inlines.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200
                                         --param=max-inline-insns-single=200 -Wno-restrict>)
endfunction()

# Each line has a target, the paths that are its own and, after a colon, the targets that it may include from.
# scripts/check-includes reads it.
set(layers_file ${PROJECT_BINARY_DIR}/layers.txt)
file(WRITE ${layers_file} "")

# psgate_layer(<target> [OWNS file...] [USES target...]): links a part of the product to those that it may use. They
# must have been declared already, so no link can close a circle. It owns its folder, unless it names its files.
function(psgate_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OWNS;USES")
  foreach(used IN LISTS arg_USES)
    if(NOT TARGET ${used})
      message(FATAL_ERROR "${name} cannot use ${used}, which is not below it")
    endif()
    target_link_libraries(${name} PUBLIC ${used})
  endforeach()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM arg_OWNS PREPEND ${folder}/)
  if(NOT arg_OWNS)
    set(arg_OWNS ${folder}/)
  endif()
  string(JOIN " " line ${name} ${arg_OWNS} : ${arg_USES})
  file(APPEND ${layers_file} "${line}\n")
endfunction()

# psgate_library(<target> [SOURCES ...] [OWNS ...] [USES ...] [PUBLIC ...] [PRIVATE ...]): a layer that is a library.
# The last two name libraries from outside.
function(psgate_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OWNS;USES;PUBLIC;PRIVATE")
  if(arg_SOURCES)
    add_library(${name} ${arg_SOURCES})
    psgate_target(${name})
    target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  else()
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${arg_PUBLIC})
  endif()
  psgate_layer(${name} OWNS ${arg_OWNS} USES ${arg_USES})
endfunction()
