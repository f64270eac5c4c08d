/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a call failed, or why a process was killed; docs/causes.md lists the causes. This layer puts
 * a question to a worker process, remembers the answers, and limits the time that is spent. The
 * table of causes, which only the worker consults, is in checks/.
 */
#ifndef CAUSES_H
#define CAUSES_H

#include "checks/question.h"

/* causes.c */
struct cause cause_of(const struct event *event);
__u64 causes_finish(__u64 unexamined);

/* question.c */
bool make_question(const struct event *event, GByteArray *message);

/* worker.c */
_Noreturn void run_cause_worker(int socket, int opener);

#endif
