// SPDX-License-Identifier: GPL-2.0
/* Every syscall has a row, and its arguments are those of the running kernel's trace event. */
#include <glob.h>
#include <linux/reboot.h>
#include <sys/utsname.h>

#include "sweep.h"

#define EVENTS	"/sys/kernel/tracing/events/syscalls/sys_enter_"

/* Between them, these make every call show all the arguments that it can read. */
static const long registers[][NR_ARGS] = {
	{ -1, -1, -1, -1, -1, -1 },
	{ 0, 0, 0, 0, 0, 0 },
	{ 1, 1, 1, 1, 1, 1 },
	{ 2, 2, 2, 2, 2, 2 },
	{ S_IFCHR, S_IFCHR, S_IFCHR },
	{ 0, 0, LINUX_REBOOT_CMD_RESTART2 },
};

#define ROUNDS	((int)ARRAY_SIZE(registers))

/* An event goes by the kernel's function, and a line by the __NR_ name. */
static const char *const renamed[][2] = {
	{ "newstat", "stat" }, { "newlstat", "lstat" }, { "newfstat", "fstat" },
	{ "newuname", "uname" }, { "umount", "umount2" },
#if !IS_32BIT
	{ "sendfile64", "sendfile" }, { "fadvise64_64", "fadvise64" },
	{ "arm64_personality", "personality" },
#endif
};

/* Of each number, the line with the most arguments. */
static struct shape rows[NR_NUMBERS];

static void choose(int round, long *args)
{
	memcpy(args, registers[round], sizeof(*registers));
}

static void survey(struct __test_metadata *_metadata)
{
	struct lines lines;

	lines = sweep_refused(ROUNDS, choose);
	ASSERT_EQ(NR_NUMBERS * ROUNDS + 1, lines.count);
	for (int i = 0; i < NR_NUMBERS * ROUNDS; i++) {
		struct shape shape = {};

		ASSERT_TRUE(take_apart(lines.at[i].call, &shape))
			TH_LOG("%s", lines.at[i].call);
		if (shape.count >= rows[i / ROUNDS].count)
			rows[i / ROUNDS] = shape;
	}
}

static const struct shape *row_of(const char *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(renamed[i][0], event))
			event = renamed[i][1];
	for (int nr = 0; nr < NR_NUMBERS; nr++)
		if (!strcmp(rows[nr].name, event))
			return &rows[nr];
	return NULL;
}

/* A format has a line for each argument: field:TYPE NAME; Newer ones add copies of strings. */
static struct shape read_event(const char *path)
{
	struct shape event = { .name = strndup(path + strlen(EVENTS), 64) };
	char *at = strstr(read_file(path), "__syscall_nr"), *name;

	*strchr(event.name, '/') = '\0';
	while (event.count < NR_ARGS && (at = strstr(at, "field:"))) {
		bool is_copy = !strncmp(at, "field:__data_loc", strlen("field:__data_loc"));

		name = strrchr(strsep(&at, ";"), ' ') + 1;
		/* No line shows what the kernel never reads, or the half of another argument. */
		if (!is_copy && !is_among(name, "unused pos_h"))
			event.args[event.count++] = name;
	}
	return event;
}

static bool has_argument(const struct shape *shape, const char *name)
{
	for (int i = 0; i < shape->count; i++)
		if (!strcmp(shape->args[i], name))
			return true;
	return false;
}

/* Rows have 6.12's names. On another kernel, only those that @other has too must be in place. */
static char *signature(const struct shape *shape, const struct shape *other)
{
	struct utsname kernel;
	char *all = "";

	MUST(uname(&kernel));
	for (int i = 0; i < shape->count; i++) {
		const char *name = shape->args[i];

		if (!matches("6.12.@@", kernel.release) && !has_argument(other, name))
			name = "_";
		all = text("%s %s", all, name);
	}
	return all;
}

SWEEP(rows_agree_with_the_kernels_events)
{
	glob_t formats;
	int compared = 0;

	if (glob(EVENTS "*/format", 0, NULL, &formats))
		SKIP(return, "tracefs has no syscall events");
	survey(_metadata);
	for (size_t i = 0; i < formats.gl_pathc; i++) {
		struct shape event = read_event(formats.gl_pathv[i]);
		const struct shape *row = row_of(event.name);

		/* The events are the 64-bit calls'. These differ in a 32-bit program. */
		if (IS_32BIT && (!row || is_among(event.name, "clone mmap select")))
			continue;
		EXPECT_STREQ(signature(&event, row ?: &event),
			     row ? signature(row, &event) : "none")
			TH_LOG("in %s", event.name);
		compared++;
	}
	TH_LOG("%d calls compared", compared);
	EXPECT_GT(compared, 250);
}

/* This covers the 32-bit calls, and those that the kernel's configuration leaves out. */
SWEEP(every_number_with_a_call_has_a_row)
{
	int named = 0;

	survey(_metadata);
	for (int nr = 0; nr < NR_NUMBERS; nr++) {
		const struct shape *row = &rows[nr];

		if (matches("syscall_@@", row->name)) {
			EXPECT_STREQ(failure(ENOSYS), outcome(call_with(nr, registers[0])))
				TH_LOG("%s has no name", row->name);
			continue;
		}
		EXPECT_STRNE("arg0", row->count ? row->args[0] : "")
			TH_LOG("%s has no row", row->name);
		named++;
	}
	TH_LOG("%d numbers have rows", named);
}

TEST_HARNESS_MAIN_IN_BOTH_ABIS
