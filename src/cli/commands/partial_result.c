#include "cli/commands/partial_result.h"

#include "cli/interrupt.h"
#include "cli/report/text.h"
#include "io/write/results.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { LABELLING_TIMEOUT_MICROSECONDS = 600000 };

static atomic_bool is_finished; /* set by labelling or by the timeout, whichever ends first */

static void *exit_on_timeout(void *unused) {
  usleep(LABELLING_TIMEOUT_MICROSECONDS);
  if (atomic_exchange(&is_finished, true)) return unused;
  print_message("centrik: ", "interrupted");
  _exit(EXIT_INTERRUPTED);
}

/* Returns the labels for the partial centers, or NULL on failure. A separate thread enforces the
 * timeout, as kernel compilation cannot be cancelled. */
static centrik_result *label_with_timeout(const task *task) {
  const centrik_result *partial = task->result;
  centrik_matrix centers = {CENTRIK_FLOAT64, partial->k, partial->columns,
                            .values = partial->centers};
  centrik_options options;
  centrik_options_init(&options);
  options.metric = task->options.metric;
  options.is_categorical = task->options.is_categorical;
  options.directed = task->options.directed;
  options.objective = task->options.objective;
  options.frame = task_has_coordinates(task) ? &partial->frame : NULL;
  pthread_t timer;
  if (pthread_create(&timer, NULL, exit_on_timeout, NULL) != 0) return NULL;
  centrik_result *labelled = NULL;
  (void)centrik_predict(task->session->context, &task->table.local, &centers, &options, &labelled);
  if (atomic_exchange(&is_finished, true)) {
    pthread_join(timer, NULL);
  } else {
    pthread_detach(timer);
  }
  return labelled;
}

static centrik_status add_labels(const task *task, output *labels) {
  centrik_result *labelled = label_with_timeout(task);
  if (!labelled) return CENTRIK_OK;
  centrik_status status = write_labels(labels, &task->table, labelled->labels);
  centrik_result_free(labelled);
  TRY(status);
  return output_set_commit(task->outputs, true);
}

centrik_status write_partial_result(task *task) {
  output *labels = task_get_output(task, "--labels");
  int64_t needs_labels = labels && output_is_file(labels);
  /* An earlier run's labels belong to other centers. */
  if (needs_labels) output_remove_partial(labels);
  TRY(output_set_commit(task->outputs, true));
  /* A prediction would not mark the outliers. */
  if (task->options.outlier_count > 0) return CENTRIK_CANCELLED;
  /* Only rank 0 has outputs, but all ranks must take part in labelling. */
  TRY(comm_allreduce_sum(task->session->communicator, &needs_labels, 1));
  if (needs_labels) TRY(add_labels(task, labels));
  return CENTRIK_CANCELLED;
}
