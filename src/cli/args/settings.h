/* Context settings from options, the environment and the settings file, in order of precedence. */
#ifndef CENTRIK_CLI_ARGS_SETTINGS_H
#define CENTRIK_CLI_ARGS_SETTINGS_H

#include "cli/session.h"

/* Applies the options and the settings file to session->context. Afterwards each setting in
 * session->arguments holds its effective value, whatever its origin. */
centrik_status settings_apply(session *session);

#endif
