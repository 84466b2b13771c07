find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
add_library(protozero INTERFACE IMPORTED GLOBAL)
target_include_directories(protozero INTERFACE ${PROTOZERO_INCLUDE_DIR})

joules_layer(process USES text os domain)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(joules_process_objects PRIVATE JOULES_LIB_FROM_BIN="${bin_to_lib}")
if(JOULES_HAS_PROFILER)
  add_subdirectory(../injected injected)
  add_subdirectory(selftest)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(libdw REQUIRED IMPORTED_TARGET GLOBAL libdw libelf liblzma)
  # Debian has the header in a folder of its own, and Fedora does not.
  find_path(LIBIBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty REQUIRED)
  find_library(LIBIBERTY_LIBRARY iberty REQUIRED)
  add_library(libiberty STATIC IMPORTED GLOBAL)
  set_target_properties(libiberty PROPERTIES IMPORTED_LOCATION ${LIBIBERTY_LIBRARY}
                                             INTERFACE_INCLUDE_DIRECTORIES ${LIBIBERTY_INCLUDE_DIR})
  joules_layer(sample USES text os injected process)
  joules_layer(symbols USES text os LINKS PkgConfig::libdw ZLIB::ZLIB libiberty)
  joules_layer(unwind USES text os process sample symbols)
else()
  foreach(part_of_the_profiler sample symbols unwind)
    add_library(joules_${part_of_the_profiler} INTERFACE)
  endforeach()
endif()
joules_layer(profile USES text os domain attribute)
joules_layer(selftest EXCEPT kernels.cpp kernels_main.cpp USES os stats domain)
joules_layer(cluster USES text os domain profile)
joules_layer(compare USES text stats domain profile cluster LINKS Boost::headers)
joules_layer(record PROFILER_ONLY profiler.cpp profile_builder.cpp sample_pipeline.cpp stage.cpp stack_walker.cpp stack_recorder.cpp jit_switches.cpp
             language_advice.cpp sampler_status_linux.cpp selftest.cpp
             gpu/gpu_hint.cpp gpu/gpu_profile_builder.cpp gpu/gpu_selftest.cpp gpu/gpu_tracing.cpp gpu/kernel_collector.cpp
             gpu/selftest_kernels.cpp gpu/step_finder.cpp
             USES text os stats domain source attribute meter process sample symbols unwind profile selftest)
joules_layer(store USES text os domain source attribute profile cluster compare selftest LINKS nlohmann_json::nlohmann_json ZLIB::ZLIB protozero)
joules_layer(import USES text os domain profile compare store)
joules_layer(report USES text os domain source attribute profile cluster compare selftest store)
joules_layer(workflow PROFILER_ONLY profile.cpp selftest.cpp USES text os stats domain meter process profile cluster compare record store import report)
joules_layer(cli EXCEPT main.cpp PROFILER_ONLY profile.cpp selftest.cpp USES text os process store workflow LINKS CLI11::CLI11)

file(GLOB page_sources CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
add_custom_command(OUTPUT page_sources.cpp DEPENDS report/page/embed.cmake ${page_sources}
                   COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/report/page/embed.cmake VERBATIM)
target_sources(joules_report_objects PRIVATE page_sources.cpp)
set_source_files_properties(page_sources.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-Wno-overlength-strings>)
# CLI11 is a large header, and parsing flags needs no speed.
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-O1>)

add_executable(joules_tool cli/main.cpp)
joules_defaults(joules_tool)
target_link_libraries(joules_tool PRIVATE joules_cli)
if(JOULES_HAS_PROFILER)
  add_dependencies(joules_tool joules_preload joules_cuda_tracer joules-kernels)
endif()
# MSVC would give the tool's other files the names of joules.dll's.
set_target_properties(joules_tool PROPERTIES OUTPUT_NAME joules PDB_NAME joules-tool ARCHIVE_OUTPUT_NAME joules-tool)
target_link_options(joules_tool PRIVATE $<$<BOOL:${MSVC}>:/INCREMENTAL:NO>)
