#include "cli/run.h"

#include "base/clock.h"
#include "cli/args/help.h"
#include "cli/args/parser.h"
#include "cli/args/settings.h"
#include "cli/interrupt.h"
#include "cli/report/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

static void destroy_context(void *context) {
  centrik_context_destroy(context);
}

/* Returns the name of a requested feature that cannot run on several ranks, or NULL. */
static const char *get_single_process_feature(const arguments *arguments) {
  if (arguments->command->bit == FOR_SCORE) return "scoring";
  return arguments->options.algorithm == CENTRIK_ALGORITHM_STREAM ? "the stream algorithm" : NULL;
}

static centrik_status join_ranks(session *session) {
  const char *feature = get_single_process_feature(&session->arguments);
  if (feature)
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT, "%s cannot be shared among ranks",
                feature);
  TRY(comm_barrier(session->communicator));
  return session_import_error(session, session->ranks.join(session->context));
}

static centrik_status run_command(session *session) {
  const arguments *arguments = &session->arguments;
  if (arguments->help) {
    help_print(arguments->command);
  } else if (arguments->version) {
    printf("centrik %s\n", centrik_version());
  } else {
    if (centrik_context_create(&session->context)) return FAIL_MEMORY(&session->error_state);
    TRY(arena_defer(&session->arena, destroy_context, session->context));
    if (session->communicator) TRY(join_ranks(session));
    TRY(settings_apply(session));
    TRY(arguments->command->run(session));
  }
  if (fflush(stdout) == 0 && !ferror(stdout)) return CENTRIK_OK;
  return FAIL(&session->error_state, CENTRIK_ERROR_IO, "cannot write to standard output: %s",
              strerror(errno));
}

static int report_failure(const session *session, centrik_status status) {
  if (status == CENTRIK_CANCELLED) {
    print_message("centrik: ", "interrupted");
    return EXIT_INTERRUPTED;
  }
  print_io_message("centrik: error: ", session->error_state.message);
  if (status != CENTRIK_ERROR_ARGUMENT) return EXIT_FAILURE;
  const command *command = session->arguments.command;
  fprintf(stderr, "See `centrik %s%s--help`.\n", command ? command->name : "", command ? " " : "");
  return EXIT_USAGE;
}

int run_command_line(int argc, char **argv, ranks ranks) {
  session session = {.arena.error_state = &session.error_state,
                     .start_time = get_monotonic_seconds(),
                     .ranks = ranks};
  communicator communicator = {.transport = ranks.transport, .error_state = &session.error_state};
  if (ranks.transport.size > 1) session.communicator = &communicator;
  if (!session_is_root(&session) &&
      !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
    return EXIT_FAILURE;
  /* PoCL compiles each kernel for any work-group size when its binary is cached, and by default
   * once more for the size in use, which is 1. */
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0",
         0); // NOLINT(concurrency-mt-unsafe): no other thread reads it
  setvbuf(stderr, NULL, _IOLBF, 0);
  centrik_status status = arguments_parse(&session.arena, argc, argv, &session.arguments);
  if (status == CENTRIK_OK) status = run_command(&session);
  status = comm_agree_on_status(session.communicator, status);
  int exit_status = status == CENTRIK_OK ? EXIT_SUCCESS : report_failure(&session, status);
  arena_rewind(&session.arena, NULL);
  return exit_status;
}
