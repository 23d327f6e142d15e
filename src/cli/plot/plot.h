/* The images that --plot writes. */
#ifndef CENTRIK_CLI_PLOT_PLOT_H
#define CENTRIK_CLI_PLOT_PLOT_H

#include "cli/report/timings.h"
#include "cli/task/task.h"

/* Fails if the path of --plot has no supported extension, or if the build has no Cairo. */
centrik_status plot_check_name(session *session);

/* As plot_check_name, and fails if the task's rows have no coordinates. Call it before the fit. */
centrik_status plot_check(const task *task);

/* Draws the clusters of task->result to the output of --plot. */
centrik_status plot_write(const task *task);

/* Draws `timings` as bar charts to `output`. */
centrik_status plot_timings(session *session, output *output, const timings *timings);

#endif
