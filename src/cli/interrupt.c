/* PoCL replaces signal handlers whenever it opens a device or compiles. So interrupts have none:
 * they are blocked in every thread, the drivers' too, and one thread waits for them. */
#include "cli/interrupt.h"

#include "base/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* `timeout` signals a process and then its group; that is one interrupt, not two. */
#define DEBOUNCE_SECONDS 0.2

static atomic_bool is_deferred, is_requested;
static sigset_t interrupts;

static void *wait_for_interrupts(void *unused) {
  double first = 0;
  for (int number = 0; sigwait(&interrupts, &number) == 0;) {
    if (!atomic_exchange(&is_requested, true)) first = get_monotonic_seconds();
    if (!is_deferred || get_monotonic_seconds() - first > DEBOUNCE_SECONDS) _exit(EXIT_INTERRUPTED);
  }
  return unused;
}

/* Kernels read streamed rows directly from a file mapping. PoCL's handler forwards SIGBUS to
 * this one. */
static void handle_bus_error(int number) {
  static const char message[] = "centrik: error: a file was shortened or lost while in use\n";
  (void)number;
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  _exit(EXIT_FAILURE);
}

void interrupt_install_handler(void) {
  (void)signal(SIGBUS, handle_bus_error);
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigset_t blocked = interrupts;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, NULL);

  pthread_t thread;
  if (pthread_create(&thread, NULL, wait_for_interrupts, NULL) == 0) {
    pthread_detach(thread);
  } else {
    pthread_sigmask(SIG_UNBLOCK, &interrupts, NULL);
  }
}

void interrupt_defer(void) {
  is_deferred = true;
}

bool is_interrupt_requested(void) {
  return is_requested;
}
