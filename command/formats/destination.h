/* SPDX-License-Identifier: GPL-2.0 */
/* What -o names: a file or a command. Each function returns an fd to write to, or ends the run. */
#ifndef DESTINATION_H
#define DESTINATION_H

/* output_file.c */
int open_private_file(const char *path);
int create_draft_of(const char *path);
int publish_draft(void);

/* output_pipe.c */
int start_output_command(const char *command);
void wait_for_output_command(void);

#endif
