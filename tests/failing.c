/* The call counter of failing.h, and the wrappers of the host's allocators. */
#include "failing.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_long remaining_call_count = -1;

void fail_call(long success_count) {
  remaining_call_count = success_count;
}

bool stop_failing(void) {
  return atomic_exchange(&remaining_call_count, -1) < 0;
}

bool should_fail_call(void) {
  return remaining_call_count >= 0 && remaining_call_count-- == 0;
}

FAILING(void *, malloc, (size_t size), (size), NULL)
FAILING(void *, calloc, (size_t count, size_t size), (count, size), NULL)
FAILING(void *, realloc, (void *old, size_t size), (old, size), NULL)
FAILING(int, vasprintf, (char **text, const char *format, va_list values), (text, format, values),
        -1)
FAILING(void *, mmap,
        (void *address, size_t size, int protection, int flags, int descriptor, off_t offset),
        (address, size, protection, flags, descriptor, offset), MAP_FAILED)
FAILING(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *user),
        (thread, attributes, run, user), EAGAIN)
