/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module, and the run's own instance of it; see docs/instances.md. A failure ends the command.
 * "Host" ids are those of lines and events, and "local" ids are those of our pid namespace.
 */
#ifndef INSTANCE_H
#define INSTANCE_H

#include "base/base.h"
#include "debugfs/control.h"

/* module.c */
int open_device(void);
void compare_versions(void);
bool is_loaded(void);

/* instance.c */
void instance_create(void);
bool instance_exists(void);
void instance_close(void);
void instance_set(const char *name, const char *value);
bool instance_try(const char *name, const char *value);
void instance_configure(void);
char *instance_read(const char *file);
char *instance_read_default(const char *file);
int instance_open(const char *file, bool is_of_default);
int instance_open_stream(const char *file, unsigned int flags);
int side_instance_open(const char *const *assignments, unsigned int flags, int *owner);
bool instance_assign(int instance, const char *name, const char *value);
void instance_close_file(int fd);
const char *default_setting(const char *name);

/* Questions that the module answers. */
pid_t local_id(pid_t host);
pid_t host_id(pid_t local);
pid_t traced_process(unsigned int index);
bool describe_fd(pid_t tid, int fd, struct sysbeauty_fd *file);
bool inspect_fd(pid_t tid, int fd, struct sysbeauty_fd_details *details);
bool has_alarm(pid_t tid);
pid_t holder_of_shared_lock(pid_t waiter, __u64 address, pid_t recorded);
int get_opener(void);
bool add_interpreter(const struct sysbeauty_interpreter *table);
size_t fetch_codes(void *buffer, bool forgets);

#endif
