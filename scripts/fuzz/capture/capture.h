/* SPDX-License-Identifier: GPL-2.0 */
/* The user-space twin of module/capture/capture.h: enough to compile types that only print. */
#ifndef SB_CAPTURE_H
#define SB_CAPTURE_H

#define SB_NR_ARGS	6

enum sb_fact_kind { SB_FACT_NUMBER };

struct path;
struct file;
struct pid;
struct pid_namespace;
struct task_struct;

enum sb_call_state { SB_DONE };

struct sb_call {
	u64 args[SB_NR_ARGS];
	s64 ret;
	enum sb_call_state state;
};

struct sb_fact {
	u32 len;
	bool cut;
	char data[];
};

struct sb_view {
	const struct sb_call *call;
	const struct sb_row *row;
	int work;
	u8 slot;
	bool is_32bit;
};

struct sb_capture {
	struct sb_view view;
	bool returning;
};

#define sb_fact(...)		NULL
#define sb_capture_afford(...)	false

#endif
