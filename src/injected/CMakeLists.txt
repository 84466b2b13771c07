add_library(joules_preload MODULE sampler.c interpose.c)
joules_warnings(joules_preload)
target_include_directories(joules_preload PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(joules_preload PRIVATE _GNU_SOURCE)
# Optimised in every build, so that a thread's start leaves no frame of ours. Bound at load, so that the signal
# handler never enters the dynamic linker.
target_compile_options(joules_preload PRIVATE -O2 -ftls-model=initial-exec -Wno-pedantic)
target_link_options(joules_preload PRIVATE LINKER:-z,now)
target_link_libraries(joules_preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS} rt)
set_target_properties(joules_preload PROPERTIES OUTPUT_NAME joules-agent C_VISIBILITY_PRESET hidden UNITY_BUILD OFF
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/joules)

add_library(joules_cuda_tracer MODULE cuda/tracer.c cuda/connection.c cuda/find_cupti.c cuda/launches.c cuda/records.c cuda/stacks.c)
joules_warnings(joules_cuda_tracer)
target_include_directories(joules_cuda_tracer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(joules_cuda_tracer PRIVATE _GNU_SOURCE)
target_compile_options(joules_cuda_tracer PRIVATE -O2 -fasynchronous-unwind-tables -Wno-pedantic)
# Its thread and its handlers outlive a driver that unloads it.
target_link_options(joules_cuda_tracer PRIVATE LINKER:-z,nodelete)
target_link_libraries(joules_cuda_tracer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(joules_cuda_tracer PROPERTIES OUTPUT_NAME joules-cuda C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/joules)

# The profiler's side includes channel.h and cuda/messages.h, and links nothing.
add_library(joules_injected INTERFACE)
target_include_directories(joules_injected INTERFACE ${PROJECT_SOURCE_DIR}/src)
