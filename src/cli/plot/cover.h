/* The circles that cover the rows of a k-center result. */
#ifndef CENTRIK_CLI_PLOT_COVER_H
#define CENTRIK_CLI_PLOT_COVER_H

#include "cli/plot/canvas.h"

/* Returns whether the task is k-center and the projection preserves its distances. */
bool has_cover(const task *task, const projection *projection);

/* Returns the page length of a y unit, in x units, at which circles at `y` appear round. */
double compute_cover_aspect(const task *task, double y);

/* Adds the boundary of the region that `center` covers to the current path. */
void trace_cover(const canvas *canvas, const task *task, point center);

#endif
