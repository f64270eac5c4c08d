/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Python, Java and Go. The reader in runtimes/ looks into their processes, and the code here asks
 * it and makes typed values of its answers. Ids are those of our pid namespace.
 */
#ifndef LANGUAGES_H
#define LANGUAGES_H

#include "base/json.h"
#include "events/event.h"

/* What a runtime says of one of its threads. It is a GRcBox, which owns what it points to. */
struct account {
	char *name;			/* or NULL */
	struct stack *stack;		/* only the language's frames; NULL if it has none */
	bool has_lock;
	struct runtime_lock lock;
	pid_t owner;			/* in the process's own pid namespace, or 0 */
	char *absent_owner;		/* the name of an owner that has exited, or NULL */
	bool is_timed;
};

/* accounts.c */
struct stack *stack_in_answer(struct json_object *json, enum sysbeauty_language language);
struct account *account_in(struct json_object *json, enum sysbeauty_language language);
void account_unref(void *account);
char *text_in_answer(struct json_object *value);

/* runtimes.c */
struct runtime_process {
	pid_t pid;
	enum sysbeauty_language language;	/* SYSBEAUTY_NATIVE if it has no runtime */
	char *version;
	bool is_known;		/* its version can be read */
	bool has_failed;	/* the reader has hung or died over it, and is not asked again */
	__u64 tried_at, retry_after;
};

enum sysbeauty_language language_of(struct stack *stack);
const struct runtime_process *recognise_runtime(pid_t pid, bool is_thorough);
const struct runtime_process *notice_runtime(const struct event *event);
const struct runtime_process *known_runtime(pid_t pid);
struct json_object *ask_about_runtime(pid_t pid, const char *question);

/* copied.c */
bool name_copied_frame(const struct frame *copied, GArray *frames);
void fetch_copied_code(void);

/* ask_reader.c */
bool start_reader(void);
void stop_reader(void);
struct json_object *ask_reader(pid_t pid, const char *question, const int *fds,
			       unsigned int seconds);

#endif
