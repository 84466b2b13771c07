joules_layer(text)
joules_layer(os USES text LINKS Threads::Threads ${CMAKE_DL_LIBS})
joules_layer(stats)
joules_layer(domain USES text os)
joules_layer(source USES text os domain LINKS $<$<PLATFORM_ID:Windows>:cfgmgr32>)
joules_layer(attribute USES stats domain)
joules_layer(meter USES text os domain source attribute)
joules_layer(region USES text os domain attribute meter)
joules_layer(microbench USES text os stats domain meter)
joules_layer(api EXCEPT energy_tracker.cpp USES os domain meter)

get_property(library_objects DIRECTORY PROPERTY JOULES_OBJECTS)
add_library(joules ${library_objects})
get_property(library_links DIRECTORY PROPERTY JOULES_LINKS)
target_link_libraries(joules PRIVATE ${library_links})
# A project in C alone has no C++ compiler to ask it of.
target_compile_features(joules INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
# Nor does it know what to link the static library with.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
if(NOT BUILD_SHARED_LIBS)
  foreach(part IN LISTS cxx_runtime)
    target_link_libraries(joules INTERFACE $<$<LINK_LANGUAGE:C>:${part}>)
  endforeach()
endif()
# The poller may still be asleep in this library's code when a plug-in that used it is unloaded. On Windows
# the library pins itself, and macOS never unloads one that has thread_local variables.
target_link_options(joules PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

add_library(CPP_Joules api/energy_tracker.cpp)
add_library(CPP_Joules::CPP_Joules ALIAS CPP_Joules)
target_link_libraries(CPP_Joules PRIVATE joules)
joules_exports(CPP_Joules)
target_include_directories(CPP_Joules PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Its users link the static library into shared ones.
set_target_properties(CPP_Joules PROPERTIES POSITION_INDEPENDENT_CODE ON
                                            INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

foreach(library joules CPP_Joules)
  joules_defaults(${library})
  add_library(joules::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                        LINKER_LANGUAGE CXX CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(JOULES_SYSTEM STREQUAL linux AND BUILD_SHARED_LIBS)
    target_link_options(${library} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    set_target_properties(${library} PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  endif()
endforeach()
