/* SPDX-License-Identifier: GPL-2.0 */
/* The command line, and the reports that it can name. */
#ifndef COMMAND_LINE_H
#define COMMAND_LINE_H

#include "reports/report.h"

/* All report types, in a list that ends with NULL. It is defined in main.c. */
extern const struct report_type *const reports[];

/* command_line.c. It fills in the options and the settings, or ends the run with an error. */
void parse_command_line(int argc, char **argv);

#endif
