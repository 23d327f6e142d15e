#include "cli/task/background_preparation.h"

#include <time.h>

/* A shorter read overlaps too little, and its job may be too small for the fastest device. */
#define DELAY_NANOSECONDS 50000000L
#define NANOSECONDS_PER_SECOND 1000000000L

static void *prepare_after_delay(void *argument) {
  background_preparation *preparation = argument;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += (deadline.tv_nsec + DELAY_NANOSECONDS) / NANOSECONDS_PER_SECOND;
  deadline.tv_nsec = (deadline.tv_nsec + DELAY_NANOSECONDS) % NANOSECONDS_PER_SECOND;
  if (sem_timedwait(&preparation->end_signal, &deadline) != 0)
    (void)centrik_context_prepare(preparation->context);
  return NULL;
}

void background_preparation_begin(background_preparation *preparation, centrik_context *context) {
  preparation->context = context;
  sem_init(&preparation->end_signal, 0, 0);
  preparation->has_thread =
      pthread_create(&preparation->thread, NULL, prepare_after_delay, preparation) == 0;
}

void background_preparation_end(background_preparation *preparation) {
  sem_post(&preparation->end_signal);
  if (preparation->has_thread) pthread_join(preparation->thread, NULL);
  sem_destroy(&preparation->end_signal);
}
