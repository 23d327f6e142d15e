/* Signal handling: SIGINT, SIGTERM, SIGPIPE, and SIGBUS from a mapped file that was truncated. */
#ifndef CENTRIK_CLI_INTERRUPT_H
#define CENTRIK_CLI_INTERRUPT_H

#include <stdbool.h>

#define EXIT_INTERRUPTED 130

/* Call before any other thread starts. Afterwards an interrupt exits the process immediately,
 * and a write to a closed pipe fails with EPIPE. */
void interrupt_install_handler(void);

/* Makes the first interrupt only set is_interrupt_requested, so that work can stop cleanly. A
 * second interrupt still exits. */
void interrupt_defer(void);

bool is_interrupt_requested(void);

#endif
