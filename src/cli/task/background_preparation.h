/* Opens the devices and starts their compilers while a large input is read. */
#ifndef CENTRIK_CLI_TASK_BACKGROUND_PREPARATION_H
#define CENTRIK_CLI_TASK_BACKGROUND_PREPARATION_H

#include "centrik.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct background_preparation {
  centrik_context *context;
  pthread_t thread;
  sem_t end_signal;
  bool has_thread;
} background_preparation;

/* The caller must not use the context between these two calls. An error is not reported, because
 * the next call on the context repeats it. */
void background_preparation_begin(background_preparation *preparation, centrik_context *context);
void background_preparation_end(background_preparation *preparation);

#endif
