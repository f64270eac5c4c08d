/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader answers the command's questions about runtimes. A question and its answer are each one
 * JSON object, whose strings are escaped as in lines. The key "ask" tells the questions apart:
 *
 * attach    Recognises the runtime of a process. The answer has its "language" and "version", and
 *           whether it is "known". For an interpreter, "table" is what the module needs.
 * threads   Lists "threads", and with "tasks" also the groups of tasks. "futexes" has the futex of
 *           each thread that sleeps on one. With "changes", a thread that is as it was the last
 *           time has only its id.
 * address   Gives the "frames" of an address in generated code.
 * code      Gives the "frames" of a position in a code object that the module has copied.
 *
 * names/accounts.c reads the answers, and docs/languages.md says what users get from them.
 */
#ifndef RUNTIME_READER_H
#define RUNTIME_READER_H

#include "base/json.h"
#include "runtimes/runtime.h"

/* What is known of one process. */
struct session {
	struct target target;
	const struct runtime_type *type;
	struct runtime *runtime;	/* NULL if it has none */
	GHashTable *last_accounts;	/* a hash of each thread's last account, by its id */
	long reads_max;			/* for one question */
};

/* answer.c. Each answer is written as keys of the JSON object that is open. */
void session_init(struct session *session, struct memory *memory, const char *maps);
void session_release(struct session *session);
void answer_about_process(struct session *session, struct json_object *question);
void answer_about_code(struct json_object *question);

/* accounts.c */
void put_source_stack(const struct source_stack *stack);
void put_accounts(struct session *session, struct json_object *question);

/* live.c */
struct memory *live_memory_create(int fd, const char *maps);
void live_memory_set_maps(struct memory *memory, const char *maps);
bool live_memory_is_gone(struct memory *memory);
void live_memory_destroy(struct memory *memory);

/* serve.c */
/* The JSON of a question follows this. An attach comes with the fds of mem and maps in /proc. */
struct question_header {
	pid_t pid;
	__u32 size;
};

void serve_runtimes(int socket);

#endif
