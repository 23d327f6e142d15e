/* Rows and centers as points in a plane. */
#ifndef CENTRIK_CLI_PLOT_PROJECTION_H
#define CENTRIK_CLI_PLOT_PROJECTION_H

#include "cli/task/task.h"

typedef struct point {
  double x, y;
} point;

typedef struct projection {
  point *rows, *centers;
  const char *x_name, *y_name;
  bool is_exact; /* the plane is the input's own two columns */
} projection;

/* Projects the rows and centers. One column is plotted against the row index, and two against
 * each other. More are projected onto their first two principal components, after the input
 * transform. */
centrik_status project_result(arena *arena, const task *task, projection *projection);

#endif
