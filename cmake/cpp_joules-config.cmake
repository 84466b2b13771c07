# With its name in lower case, this file answers to both find_package(CPP_Joules) and find_package(cpp_joules).
include(${CMAKE_CURRENT_LIST_DIR}/../joules/joules-config.cmake)
if(TARGET joules::CPP_Joules AND NOT TARGET CPP_Joules::CPP_Joules)
  add_library(CPP_Joules::CPP_Joules ALIAS joules::CPP_Joules)
endif()
