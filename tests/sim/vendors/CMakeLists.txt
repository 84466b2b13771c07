# Stand-ins for the vendors' libraries. With a vendor's own header at hand, its stand-in is built against that, and
# header_check.cpp holds Joules' declarations to it.
if(APPLE)
  return()
endif()

add_library(sim_header_check OBJECT header_check.cpp)
target_include_directories(sim_header_check PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src/library
                                                    ${PROJECT_SOURCE_DIR}/include)
joules_warnings(sim_header_check)
add_dependencies(sim_stand_ins sim_header_check)

function(use_vendor_header header macro stand_in)
  set(folder ${PROJECT_SOURCE_DIR}/build/vendor-headers)
  if(NOT EXISTS ${folder}/${header})
    if(DEFINED ENV{JOULES_REQUIRE_VENDOR_HEADERS})
      message(FATAL_ERROR "${header} is not in ${folder}: run scripts/setup-vendor-headers")
    endif()
    return()
  endif()
  foreach(target sim_header_check ${stand_in})
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
    target_compile_definitions(${target} PRIVATE ${macro} NVML_LIB_EXPORT)
  endforeach()
  # A stand-in may export only what the header declares.
  target_compile_options(${stand_in} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Werror=missing-declarations>)
endfunction()

function(add_stand_in target source name)
  add_library(${target} SHARED ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} WINDOWS_EXPORT_ALL_SYMBOLS ON
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/.. ${ARGN})
  joules_warnings(${target})
  add_dependencies(sim_stand_ins ${target})
endfunction()

use_vendor_header(nvml.h SIM_HAS_NVML_H sim_nvml)
# Out of the tests' folder, so that only a test that sets IPG_Dir finds it.
add_stand_in(sim_power_gadget power_gadget.cpp EnergyLib64 RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:sim_nvml>/power-gadget)
if(WIN32)
  set_target_properties(sim_power_gadget PROPERTIES PREFIX "")
  return()
endif()

add_stand_in(sim_amd_smi amd_smi.cpp amd_smi SOVERSION 26)
add_stand_in(sim_rocm_smi rocm_smi.cpp rocm_smi64 SOVERSION 1)
use_vendor_header(rocm_smi/rocm_smi.h SIM_HAS_ROCM_SMI_H sim_rocm_smi)
# Loaded with the stand-in NVML, which every test program links, so that no test reaches a real GPU.
target_link_libraries(sim_nvml PRIVATE -Wl,--push-state,--no-as-needed sim_amd_smi sim_rocm_smi -Wl,--pop-state)
