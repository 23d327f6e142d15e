/* Fault injection. The linker routes each NAME through __wrap_NAME. */
#ifndef CENTRIK_TESTS_FAILING_H
#define CENTRIK_TESTS_FAILING_H

#include <stdbool.h>

/* Makes one wrapped call fail, after success_count calls that succeed. */
void fail_call(long success_count);

/* Cancels fail_call, and returns whether its failure has occurred. */
bool stop_failing(void);

/* Counts one wrapped call, and returns whether it is the one to fail. */
bool should_fail_call(void);

/* Defines the wrapper of `name`, which returns `failure` in place of the call that is to fail. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FAILING(type, name, parameters, arguments, failure)                                        \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters {                                                                  \
    return should_fail_call() ? (failure) : __real_##name arguments;                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
