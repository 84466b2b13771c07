# Warnings and language level, for this project's own targets only.
function(joules_warnings target)
  if(MSVC)
    # Off: standard types in exported classes (4251, 4275), padding (4324), GCC's attributes (5030), and the changes of
    # sign that the other compilers are also told to allow (4245, 4018, 4389).
    target_compile_options(${target} PRIVATE /W4 /wd4251 /wd4275 /wd4324 /wd5030 /wd4245 /wd4018 /wd4389 /utf-8 /bigobj
                                             $<$<COMPILE_LANGUAGE:CXX>:/permissive- /Zc:__cplusplus /Zc:preprocessor>)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                             -Wno-missing-field-initializers)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX _WIN32_WINNT=0x0A00)
  endif()
  if(MINGW)
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
  endif()
  if(JOULES_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
  endif()
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # A unity build includes each source, so GCC takes its anonymous namespace for a header's.
  if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
  endif()
  # GCC 12 reports an impossible overlap inside std::string's operator+ (GCC bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

function(joules_defaults target)
  joules_warnings(${target})
  if(JOULES_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${JOULES_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${JOULES_SANITIZE})
  endif()
endfunction()

# For tests, which are three times quicker to build so.
function(joules_unoptimised target)
  joules_defaults(${target})
  target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/Od,-O0>)
endfunction()

function(joules_exports target)
  if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(${target} PRIVATE JOULES_BUILDING_SHARED)
  endif()
endfunction()

# Every source in and below one folder of src/library or src/tool, but for those after EXCEPT and other systems', as the
# static library joules_<name>. USES names the folders that it may include: scripts/check-layers holds the sources to it.
function(joules_layer name)
  cmake_parse_arguments(ARG "" "" "EXCEPT;PROFILER_ONLY;USES;LINKS" ${ARGN})
  joules_glob(sources ${name}/*.cpp ${name}/*/*.cpp)
  if(NOT JOULES_HAS_PROFILER)
    list(APPEND ARG_EXCEPT ${ARG_PROFILER_ONLY})
  endif()
  list(TRANSFORM ARG_EXCEPT PREPEND ${name}/)
  list(REMOVE_ITEM sources ${ARG_EXCEPT})
  set(objects joules_${name}_objects)
  set_property(DIRECTORY APPEND PROPERTY JOULES_LINKS ${ARG_LINKS})
  set_property(DIRECTORY APPEND PROPERTY JOULES_OBJECTS $<TARGET_OBJECTS:${objects}>)
  list(TRANSFORM ARG_USES PREPEND joules_)
  add_library(${objects} OBJECT ${sources})
  joules_defaults(${objects})
  set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                              VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${objects} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${objects} PRIVATE JOULES_VERSION="${PROJECT_VERSION}")
  joules_exports(${objects})
  target_link_libraries(${objects} PUBLIC ${ARG_USES} ${ARG_LINKS})
  add_library(joules_${name} STATIC)
  target_link_libraries(joules_${name} PUBLIC ${objects})
endfunction()
