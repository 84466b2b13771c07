# Platform code is chosen by the end of a file's name, before ".cpp" or "_test.cpp".
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(JOULES_SYSTEM linux)
  set(joules_foreign_suffixes "macos|windows|nonlinux")
elseif(CMAKE_SYSTEM_NAME STREQUAL Darwin)
  set(JOULES_SYSTEM macos)
  set(joules_foreign_suffixes "linux|windows|nonmacos")
elseif(CMAKE_SYSTEM_NAME STREQUAL Windows)
  set(JOULES_SYSTEM windows)
  set(joules_foreign_suffixes "linux|macos|posix")
else()
  message(FATAL_ERROR "Joules is built for Linux, Windows and macOS, not for ${CMAKE_SYSTEM_NAME}")
endif()

# The profiler needs Linux, and a processor whose registers it knows. All else builds for any processor.
if(JOULES_SYSTEM STREQUAL linux AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(JOULES_HAS_PROFILER ON)
  string(REPLACE ${CMAKE_SYSTEM_PROCESSOR} noprofiler other_processors "x86_64|aarch64")
  string(APPEND joules_foreign_suffixes "|${other_processors}")
endif()

# The files of the current folder that match the patterns, less those of other systems.
function(joules_glob result)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  list(FILTER files EXCLUDE REGEX "_(${joules_foreign_suffixes})(_test)?\\.(c|cpp)$")
  set(${result} ${files} PARENT_SCOPE)
endfunction()
