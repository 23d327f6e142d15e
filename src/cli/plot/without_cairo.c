/* Replaces the other files of this directory in a build without Cairo. */
#include "cli/plot/plot.h"

centrik_status plot_check_name(session *session) {
  return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
              "--plot needs a build with Cairo: install libcairo2-dev and build again");
}

centrik_status plot_check(const task *task) {
  return plot_check_name(task->session);
}

centrik_status plot_timings(session *session, output *output, const timings *timings) {
  (void)output, (void)timings;
  return plot_check_name(session);
}

centrik_status plot_write(const task *task) {
  return plot_check(task);
}
