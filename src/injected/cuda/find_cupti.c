/* CUPTI comes with CUDA's toolkit and with PyTorch's wheels, but not with the driver. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "injected/cuda/tracer.h"

struct search {
  struct cupti_api* api;
  void** subscriber;
  cupti_on_call on_call;
  /* That of the latest copy that was found; -1 if none was. */
  int status;
  char path[PATH_MAX];
};

struct loaded_library {
  const char* name_start;
  char path[PATH_MAX];
};

static int note_if_named(struct dl_phdr_info* object, size_t size, void* wanted) {
  (void)size;
  struct loaded_library* library = wanted;
  const char* slash = strrchr(object->dlpi_name, '/');
  if (slash == NULL || strncmp(slash + 1, library->name_start, strlen(library->name_start)) != 0) return 0;
  snprintf(library->path, sizeof library->path, "%s", object->dlpi_name);
  return 1;
}

static bool find_functions(void* library, struct cupti_api* api) {
  *api = (struct cupti_api){dlsym(library, "cuptiSubscribe"),
                            dlsym(library, "cuptiUnsubscribe"),
                            dlsym(library, "cuptiEnableCallback"),
                            dlsym(library, "cuptiActivityRegisterCallbacks"),
                            dlsym(library, "cuptiActivityEnable"),
                            dlsym(library, "cuptiActivityGetNextRecord"),
                            dlsym(library, "cuptiActivityFlushAll"),
                            dlsym(library, "cuptiActivityRegisterTimestampCallback"),
                            dlsym(library, "cuptiActivityGetNumDroppedRecords")};
  return api->subscribe && api->enable_callback && api->register_buffers && api->enable && api->next_record &&
         api->flush;
}

/* True if the search is over. It goes on past a copy that is newer than the driver. */
static bool try_copy(struct search* search, const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  if (library == NULL || !find_functions(library, search->api)) return false;
  snprintf(search->path, sizeof search->path, "%s", path);
  search->status = search->api->subscribe(search->subscriber, search->on_call, NULL);
  return search->status != CUPTI_DRIVER_TOO_OLD;
}

static bool try_folder(struct search* search, const char* root, const char* below) {
  static const char* const names[] = {"libcupti.so.13", "libcupti.so.12", "libcupti.so.11.8", "libcupti.so"};
  for (size_t name = 0; root != NULL && name < COUNT_OF(names); ++name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s%s", root, below, names[name]) < PATH_MAX && try_copy(search, path))
      return true;
  }
  return false;
}

static bool try_beside_the_runtime(struct search* search) {
  struct loaded_library runtime = {.name_start = "libcudart.so"};
  if (!dl_iterate_phdr(note_if_named, &runtime)) return false;
  *strrchr(runtime.path, '/') = '\0';
  return try_folder(search, runtime.path, "/") || try_folder(search, runtime.path, "/../../cuda_cupti/lib/");
}

/* A library that is loaded later gets our copy if that has its soname, and PyTorch fails on an older one. */
static bool try_wheels(struct search* search, const char* prefix) {
  char pattern[PATH_MAX];
  glob_t found;
  if (prefix == NULL || dlsym(RTLD_DEFAULT, "Py_IsInitialized") == NULL ||
      snprintf(pattern, sizeof pattern, "%s/lib/python3*/site-packages/nvidia/cu*/lib/libcupti.so.*",
               prefix) >= PATH_MAX)
    return false;
  const bool is_over = glob(pattern, 0, NULL, &found) == 0 && try_copy(search, found.gl_pathv[0]);
  globfree(&found);
  return is_over;
}

static bool try_toolkit(struct search* search, const char* root) {
  return try_folder(search, root, "/lib64/") || try_folder(search, root, "/extras/CUPTI/lib64/") ||
         try_folder(search, root, "/lib/");
}

static void search_everywhere(struct search* search) {
  const char* named = secure_getenv("JOULES_CUPTI");
  struct loaded_library loaded = {.name_start = "libcupti"};
  if (named != NULL && *named != '\0') {
    try_copy(search, named);
  } else if (dl_iterate_phdr(note_if_named, &loaded)) {
    /* Two copies in one process would both hook the driver. */
    try_copy(search, loaded.path);
  } else if (!try_wheels(search, secure_getenv("VIRTUAL_ENV")) &&
             !try_wheels(search, secure_getenv("CONDA_PREFIX")) && !try_beside_the_runtime(search) &&
             !try_folder(search, "", "") && !try_toolkit(search, secure_getenv("CUDA_HOME"))) {
    try_toolkit(search, "/usr/local/cuda");
  }
  dlerror(); /* the program's next dlerror() must not find our failure */
}

const char* subscribe_to_cupti(struct cupti_api* api, void** subscriber, cupti_on_call on_call) {
  static char reason[PATH_MAX + 200];
  struct search search = {api, subscriber, on_call, .status = -1};
  search_everywhere(&search);
  if (search.status == CUPTI_OK) return NULL;
  if (search.status < 0) {
    return "CUPTI was not found; install this tracing library with CUDA's cuda-cupti package, or set "
           "JOULES_CUPTI to the path of its libcupti.so";
  }
  if (search.status == CUPTI_HAS_A_SUBSCRIBER)
    return "CUPTI is taken by another tool, such as Nsight, cuda-gdb or torch.profiler; run without that";
  snprintf(
      reason, sizeof reason,
      "%s failed with CUPTI's error %d; set JOULES_CUPTI to a libcupti.so that is no newer than the CUDA "
      "version which nvidia-smi shows",
      search.path, search.status);
  return reason;
}
