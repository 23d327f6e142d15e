/* The self-test's check of the mini-batch kernels. They only steer a search, so no fit would reveal
 * that they are wrong. */
#ifndef CENTRIK_DIAGNOSTICS_MINIBATCH_CHECK_H
#define CENTRIK_DIAGNOSTICS_MINIBATCH_CHECK_H

#include "diagnostics/reference_checks.h"

/* Searches and sums one batch, with the first k rows as centers and as axes. */
centrik_status check_minibatch(test_case *test_case);

#endif
