#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "injected/cuda/tracer.h"

/* A profiler that takes nothing for this long is given up, so that it cannot hold the program. */
enum { MOST_SECONDS_WITHOUT_PROGRESS = 5 };

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int descriptor = -1;
static char waiting[1 << 16];
static size_t waiting_bytes;

void lock_tracer(void) { pthread_mutex_lock(&mutex); }
void unlock_tracer(void) { pthread_mutex_unlock(&mutex); }
bool is_connected(void) { return __atomic_load_n(&descriptor, __ATOMIC_RELAXED) >= 0; }

void disconnect(void) {
  const int old = __atomic_exchange_n(&descriptor, -1, __ATOMIC_RELAXED);
  if (old >= 0) close(old);
}

void disconnect_if_interrupted(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += MOST_SECONDS_WITHOUT_PROGRESS + 1;
  if (!is_connected()) return;
  if (pthread_mutex_timedlock(&mutex, &deadline) != 0) disconnect();
  pthread_mutex_unlock(&mutex);
}

bool connect_to_profiler(void) {
  const char* name = secure_getenv(JOULES_TRACER_VARIABLE);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (name == NULL || strlen(name) >= sizeof address.sun_path) return false;
  memcpy(address.sun_path + 1, name, strlen(name));
  const socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
  const struct timeval patience = {.tv_sec = 1};
  descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor >= 0 && (setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
                          connect(descriptor, (const struct sockaddr*)&address, size) != 0))
    disconnect();
  /* A forked child cannot use its parent's CUDA, and must not keep the connection open after the parent. */
  return is_connected() && pthread_atfork(NULL, NULL, disconnect) == 0;
}

void send_waiting(void) {
  int idle_seconds = 0;
  for (size_t sent_bytes = 0; sent_bytes < waiting_bytes && is_connected();) {
    const ssize_t count = send(descriptor, waiting + sent_bytes, waiting_bytes - sent_bytes, MSG_NOSIGNAL);
    if (count > 0) {
      sent_bytes += (size_t)count;
      idle_seconds = 0;
    } else if (errno != EINTR && (errno != EAGAIN || ++idle_seconds == MOST_SECONDS_WITHOUT_PROGRESS)) {
      disconnect();
    }
  }
  waiting_bytes = 0;
}

static void append(const char* bytes, size_t size) {
  while (size > 0) {
    if (waiting_bytes == sizeof waiting) send_waiting();
    const size_t room = sizeof waiting - waiting_bytes;
    const size_t count = size < room ? size : room;
    memcpy(waiting + waiting_bytes, bytes, count);
    waiting_bytes += count;
    bytes += count;
    size -= count;
  }
}

void post(enum tracer_message message, const void* first, size_t first_bytes, const void* second,
          size_t second_bytes) {
  if (second_bytes > TRACER_MAX_MESSAGE_BYTES - first_bytes)
    second_bytes = TRACER_MAX_MESSAGE_BYTES - first_bytes;
  const struct tracer_header header = {message, (uint32_t)(first_bytes + second_bytes)};
  append((const char*)&header, sizeof header);
  append(first, first_bytes);
  append(second, second_bytes);
}
