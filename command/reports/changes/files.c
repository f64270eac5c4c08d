// SPDX-License-Identifier: GPL-2.0
/* What a run shows of the files that it used. */
#include <sys/mman.h>
#include <time.h>

#include "changes.h"
#include "config/words.h"
#include "model/states.h"

#define OF_RESULT	6

/* Libraries read these if the heap happens to need it, or if the kernel has little entropy yet. */
#define READ_BY_CHANCE \
	"/proc/sys/vm/overcommit_memory /sys/devices/system/cpu/online /dev/urandom /dev/random"

/* Replaces each component of @path that is a number, such as a pid or an fd, with an N. */
static void hide_numbers(char *path)
{
	char *to = path;

	for (const char *at = path; *at;) {
		size_t digits = *at == '/' ? strspn(at + 1, "0123456789") : 0;

		*to++ = *at++;
		if (digits && (at[digits] == '/' || !at[digits])) {
			at += digits;
			*to++ = 'N';
		}
	}
	*to = '\0';
}

static bool is_of_the_kernel(const char *path)
{
	return after(path, "/proc/") || after(path, "/sys/") ||
	       (after(path, "/dev/") && !after(path, "/dev/shm/"));
}

/* Returns the one spelling of the path of @file, which is absolute if its directory is known. */
const char *path_of(struct run *run, const struct file_use *file)
{
	g_autofree char *path = NULL;
	const char *name = file->names[0], *directory = file->names[1];

	if (file->kind != SYSBEAUTY_FILE_PATH && !after(name, "/proc/") && !after(name, "/dev/"))
		return intern(run, name);
	if (*name == '/' || *directory == '/')
		path = g_canonicalize_filename(name, *name == '/' ? "/" : directory);
	else
		path = g_strdup(name);
	if (after(path, "/proc/") || after(path, "/dev/pts/") || after(path, "/dev/fd/"))
		hide_numbers(path);
	return intern(run, path);
}

/* Returns the flags of a call that opens a path, or -1. Those of openat2() are not known. */
static int open_flags_of(const struct call *call)
{
	switch (call->name->id) {
	case CALL_open:
		return (int)call->registers[1] & INT_MAX;
	case CALL_openat:
		return (int)call->registers[2] & INT_MAX;
	case CALL_creat:
		return O_WRONLY | O_CREAT;
	case CALL_openat2:
		return O_RDONLY;
	default:
		return -1;
	}
}

/* C libraries differ in which call they make for one purpose, so such calls share a word. */
static const char *action_of(const struct call *call)
{
	if (open_flags_of(call) >= 0)
		return open_flags_of(call) & O_ACCMODE ? "open to write" : "open";
	switch (call->name->id) {
	case CALL_stat:
	case CALL_lstat:
	case CALL_stat64:
	case CALL_lstat64:
	case CALL_fstatat64:
	case CALL_newfstatat:
	case CALL_statx:
		return "stat";
	case CALL_faccessat:
	case CALL_faccessat2:
		return "access";
	case CALL_readlinkat:
		return "readlink";
	case CALL_mkdirat:
		return "mkdir";
	case CALL_unlinkat:
		return "unlink";
	case CALL_renameat:
	case CALL_renameat2:
		return "rename";
	default:
		return call->name->text;
	}
}

static void note_directory(struct run *run, const struct call *call, const struct file_use *file)
{
	bool has_dirfd = file->argument && file_in_argument(call, file->argument - 1);

	if (!run->directory && !run->has_moved && !has_dirfd && *file->names[0] != '/' &&
	    *file->names[1] == '/')
		run->directory = intern(run, file->names[1]);
}

static void take_opened(struct run *run, const struct event *event, const char *path)
{
	const struct file_use *opened = file_in_argument(&event->call, OF_RESULT);

	if (!opened || opened->kind != SYSBEAUTY_FILE_OPEN || is_of_the_kernel(path) ||
	    opened->flags & SYSBEAUTY_FILE_DELETED)
		return;
	if (open_flags_of(&event->call) & O_ACCMODE)
		add_to_set(run->written, path_of(run, opened));
	note_observation(run, event, (struct observation){
		FILES, IF_BOTH, "file behind", path, path_of(run, opened), .is_text = true,
	});
}

static void take_path(struct run *run, const struct event *event, const struct file_use *file)
{
	const char *path = path_of(run, file), *action = action_of(&event->call);
	bool is_by_chance = is_of_the_kernel(path) && is_among(path, READ_BY_CHANCE);
	int flags = open_flags_of(&event->call);

	note_directory(run, &event->call, file);
	if ((flags >= 0 && flags & O_CREAT && flags & O_EXCL) || is(action, "mkdir"))
		add_to_set(run->created, basename(path));
	if (is(action, "rename"))
		add_to_set(run->written, path);
	note_result(run, event, (struct observation){
		FILES, is_by_chance ? IF_FAILURE : IF_ANY, action, .name = path,
	});
	if (flags >= 0)
		take_opened(run, event, path);
}

bool take_paths(struct run *run, const struct event *event)
{
	const struct call *call = &event->call;
	bool has_path = false;

	for (size_t i = 0; i < call->nr_files; i++) {
		if (call->files[i].kind == SYSBEAUTY_FILE_PATH && *call->files[i].names[0]) {
			take_path(run, event, &call->files[i]);
			has_path = true;
		}
	}
	run->has_moved |= call->name->id == CALL_chdir || call->name->id == CALL_fchdir;
	return has_path;
}

static void take_status(struct run *run, const struct event *event, const char *path)
{
	const struct sysbeauty_file_status *status = event->call.file_status;
	time_t modified = status->modified;
	char text[64];
	struct tm utc;

	snprintf(text, sizeof(text), "%llu bytes", status->size);
	note_observation(run, event, (struct observation){
		FILES, IF_BOTH_READ, "size of", path, .outcome = intern(run, text),
	});
	if (gmtime_r(&modified, &utc) && strftime(text, sizeof(text), "%FT%TZ", &utc))
		note_observation(run, event, (struct observation){
			FILES, IF_BOTH_LOAD, "date of", path, .outcome = intern(run, text),
		});
}

bool take_open_file(struct run *run, const struct event *event)
{
	const struct call *call = &event->call;
	enum wait_family family = wait_family_of(call->name->id);
	bool writes = family == WAITS_FOR_OUTPUT || call->name->id == CALL_pwrite64;
	const char *path;

	if (!call->nr_files || call->files->kind != SYSBEAUTY_FILE_OPEN ||
	    *call->files->names[0] != '/')
		return false;
	path = path_of(run, call->files);
	if (call->file_status && !is_of_the_kernel(path))
		take_status(run, event, path);
	if ((call->name->id == CALL_mmap || call->name->id == CALL_mmap2) &&
	    call->registers[2] & PROT_EXEC)
		add_to_set(run->loaded, path);
	if (writes)
		add_to_set(run->written, path);
	/* Other failures, such as ENOTTY, say more about the call than about this file. */
	if (!writes && family != WAITS_FOR_INPUT && family != WAITS_FOR_STORAGE &&
	    family != WAITS_FOR_FILE_LOCK && call->name->id != CALL_pread64)
		return false;
	note_result(run, event, (struct observation){
		FILES, IF_FAILURE, call->name->text, .name = path,
	});
	return true;
}
