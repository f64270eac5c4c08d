/* SPDX-License-Identifier: GPL-2.0 */
/* Where events come from: the module, an instance of it, and the program that is traced. */
#ifndef SOURCE_H
#define SOURCE_H

#include "base/list.h"
#include "reports/report.h"

/* module.c */
int open_device(void);
void compare_versions(void);
bool is_loaded(void);

/* instance.c: the run's own. A failure ends the command. */
void instance_create(void);
void instance_close(void);
void instance_set(const char *name, const char *value);
bool instance_try(const char *name, const char *value);
void instance_configure(void);
int instance_open(const char *file);
int instance_open_default(const char *file);
char *instance_read(const char *file);
const char *default_setting(const char *name);
int side_instance_open(const char *calls);
pid_t local_id(pid_t host);
pid_t host_id(pid_t local);
pid_t traced_process(unsigned int index);

/* launch.c */
char *find_program(const char *name);
pid_t launch_prepare(char *const *command, const char *user);
void launch_start(void);
int launch_finish(void);

/* relay.c */
void relay_start(pid_t child);
void relay_stop(void);

/* watch.c */
void watch_prepare(pid_t child);
bool watch_until_the_end(const struct report *report);
char *name_survivors(void);

/* stream.c: the instance's files, on their way to a report, or with none, to the output. */
void stream_open(const struct report *report, bool shows_lines);
int stream_fd(void);
bool stream_step(void);
void stream_stop(bool wants_old_waits);
__u64 stream_finish(void);
void pass_file(int fd, const struct report *report);

/* ready.c */
bool ready_start(void);
bool ready_has_own_instance(void);
void ready_catch_up(__u64 time);
char *ready_take_event(const struct event *event);
char *ready_take_line(const char *line);

/* recording.c */
#define RECORDING_VERSION	1
#define OBJECT_SIZE_MAX		(4 << 20)
#define HEADER_START		"{\"type\":\"header\""

bool is_yes(const char *name, bool otherwise);
void replay_configure(const struct report *report);
void replay_event(struct event *event, const struct report *report);
const char *recorded_parameter(const char *name);
int replay(const struct report *report);

/* input.c */
struct input *input_open(int fd, const char *name);
char *input_line(struct input *input, size_t *len);
void input_put_back(struct input *input, char *rest);
bool input_is_cut(const struct input *input);
void input_close(struct input *input);
size_t read_some(int fd, const char *name, char *to, size_t size);
int made_seekable(int fd, const char *name);

/* unpack.c */
bool is_zstd(const char *start, size_t len);
struct unpacker *unpacker_create(int fd, const char *name, const char *start, size_t len);
size_t unpack_some(struct unpacker *unpacker, char *to, size_t size);
bool unpacker_is_cut(const struct unpacker *unpacker);
void unpacker_destroy(struct unpacker *unpacker);

/* filters.c */
bool is_recorded_filter(const char *name);
bool selects_call(const char *name);
void recorded_filters_prepare(void);
const struct list *pids_to_follow(void);
bool recorded_filters_keep(const struct event *event);

/* family.c: pids, for a recording. */
void family_take(const struct event *event, const struct list *pids);
void family_settle(const struct list *pids);
bool family_keeps(const struct event *event, const struct list *pids);

/* paths.c: paths, for a recording. */
void paths_prepare(struct list *paths);
bool paths_keep(const struct event *event, const struct list *paths);

/* live.c */
int trace_live(const struct report *report);

#endif
