/* SPDX-License-Identifier: GPL-2.0 */
/* Where events come from: the module, an instance of it, and the program that is traced. */
#ifndef SOURCE_H
#define SOURCE_H

#include "reports/report.h"

/* module.c */
int open_device(void);
char *default_parameter(const char *name);

/* instance.c: the run's own. A failure ends the command. */
void instance_create(void);
void instance_close(void);
void instance_set(const char *name, const char *value);
void instance_configure(void);
void instance_stand_in(void);
int instance_open(const char *file);
int instance_open_default(const char *file);
char *instance_read(const char *file);
pid_t local_id(pid_t host_id);

/* launch.c */
char *find_program(const char *name);
pid_t launch_prepare(char *const *command, const char *user);
void launch_start(void);
int launch_finish(void);

/* stream.c: the instance's files, on their way to a report, or with none, to the output. */
void stream_open(const struct report *report);
int stream_fd(void);
bool stream_step(void);
void stream_stop(void);
void stream_finish(void);
void pass_file(int fd, const struct report *report);

/* live.c */
int trace_live(const struct report *report);

#endif
