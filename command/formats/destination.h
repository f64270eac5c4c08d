/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The destination of -o, which is a file or a command. The functions that open one return an fd to
 * write to, and end the run if they fail.
 */
#ifndef DESTINATION_H
#define DESTINATION_H

/* output_file.c */
int open_private_file(const char *path);
int open_private_directory(const char *path);
int create_draft_of(const char *path);
int publish_draft(void);

/* output_pipe.c */
int start_output_command(const char *command);
void wait_for_output_command(void);

#endif
