/* The state of one run of one command. */
#ifndef CENTRIK_CLI_SESSION_H
#define CENTRIK_CLI_SESSION_H

#include "cli/args/arguments.h"
#include "comm/communicator.h"

/* The processes of centrik-mpi. All run the same command line; only rank 0 prints and writes
 * files. */
typedef struct ranks {
  centrik_team transport;
  centrik_status (*join)(centrik_context *context);
} ranks;

struct session {
  error_state error_state;
  arena arena; /* rewound when the command ends */
  arguments arguments;
  centrik_context *context;
  double start_time;
  ranks ranks;
  communicator *communicator; /* NULL for one process */
};

static inline bool session_is_root(const session *session) {
  return session->ranks.transport.rank == 0;
}

/* Returns the `status` of a library call. If it is an error, copies the context's message to
 * session->error_state. */
centrik_status session_import_error(session *session, centrik_status status);

/* Prints a line on stderr, unless --quiet is set. */
void session_print_note(const session *session, const char *format, ...) PRINTF_LIKE(2);

#endif
