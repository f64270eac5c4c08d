// SPDX-License-Identifier: GPL-2.0
/*
 * The directory of recordings. A file has the name TIME-TRIGGER.sb.part until it is whole, and
 * older ones are deleted only after that, so no failure costs an earlier recording.
 */
#include <dirent.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "catch.h"
#include "formats/destination.h"
#include "stored/block.h"

#define TIME_FORMAT	"%Y-%m-%dT%H-%M-%S"
#define UNFINISHED	".part"

struct own_file {
	char *name;
	enum trigger trigger;
	bool is_unfinished;
	__u64 size;
};

static int directory = -1;
static char *directory_path;

/* The recording that is being written. */
static struct {
	int fd;
	char *name;
	enum trigger trigger;
} draft = { .fd = -1 };

/* Another run may be writing an unfinished file, and then holds a lock on it. */
static bool has_own_contents(const char *name, struct own_file *file)
{
	int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char start[sizeof(BLOCK_MAGIC)];
	bool is_own;

	if (fd < 0)
		return false;
	is_own = (file->is_unfinished && !file->size) ||
		 (read(fd, start, sizeof(start)) == sizeof(start) &&
		  !memcmp(start, BLOCK_MAGIC, sizeof(start)));
	is_own &= !file->is_unfinished || !flock(fd, LOCK_SH | LOCK_NB);
	close(fd);
	return is_own;
}

/* Returns true, and fills in @file, if @name is a recording that catch has written. */
static bool is_own_file(const char *name, struct own_file *file)
{
	const char *rest = after(strptime(name, TIME_FORMAT, &(struct tm){}), "-");
	struct stat status;

	file->trigger = 0;
	while (file->trigger < NR_TRIGGERS && !after(rest, trigger_names[file->trigger]))
		file->trigger++;
	if (file->trigger == NR_TRIGGERS)
		return false;
	rest = after(rest, trigger_names[file->trigger]);
	file->is_unfinished = is(rest, ".sb" UNFINISHED);
	if ((!file->is_unfinished && !is(rest, ".sb")) ||
	    fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
	    status.st_uid != geteuid())
		return false;
	file->size = status.st_size;
	return has_own_contents(name, file);
}

static void clear_file(void *file)
{
	g_free(((struct own_file *)file)->name);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct own_file *)left)->name,
		      ((const struct own_file *)right)->name);
}

/* Returns an array of struct own_file, the oldest first. */
static GArray *list_own_files(void)
{
	GArray *files = g_array_new(false, false, sizeof(struct own_file));
	struct dirent **entries = NULL;
	int count = scandirat(directory, ".", &entries, NULL, NULL);

	g_array_set_clear_func(files, clear_file);
	for (int i = 0; i < count; i++) {
		struct own_file file;

		if (is_own_file(entries[i]->d_name, &file)) {
			file.name = g_strdup(entries[i]->d_name);
			g_array_append_val(files, file);
		}
		free(entries[i]);
	}
	free(entries);
	g_array_sort(files, by_name);
	return files;
}

/* Returns the index of the file to delete first, or -1. @newest is never chosen. */
static int choose_victim(const GArray *files, const char *newest)
{
	unsigned int counts[NR_TRIGGERS] = {}, best_rank = 0;
	const struct own_file *file;
	int best = -1;

	for_each_element(file, files)
		counts[file->trigger]++;
	for_each_element(file, files) {
		/* Of two triggers that are as common, the one that has just fired gives way. */
		unsigned int rank = file->is_unfinished ? UINT_MAX :
				    2 * counts[file->trigger] + (file->trigger == draft.trigger);

		if (rank > best_rank && !is(file->name, newest)) {
			best_rank = rank;
			best = (int)at_file;
		}
	}
	return best;
}

static void keep_within_size(const char *newest)
{
	GArray *files = list_own_files();
	const struct own_file *file;
	__u64 total = 0;
	int victim;

	for_each_element(file, files)
		total += file->size;
	while (total > catch_options.max_size && (victim = choose_victim(files, newest)) >= 0) {
		g_autofree char *path = NULL;

		file = &g_array_index(files, struct own_file, victim);
		path = g_build_filename(directory_path, file->name, NULL);
		if (unlinkat(directory, file->name, 0))
			warn("cannot delete %s: %m", path);
		else
			warn("deleted %s, to stay within --max-size", path);
		total -= file->size;
		g_array_remove_index(files, victim);
	}
	g_array_unref(files);
}

/* Creates the directory if it is not there. Ends the run if it cannot be written. */
void archive_open(const char *path)
{
	g_autofree char *link = NULL;

	directory = open_private_directory(path);
	if (faccessat(directory, ".", W_OK, 0))
		die("cannot write in %s: %m", path);
	link = g_strdup_printf("/proc/self/fd/%d", directory);
	directory_path = g_file_read_link(link, NULL) ?: g_canonicalize_filename(path, NULL);
}

static char *name_at(time_t seconds, enum trigger trigger, const char *ending)
{
	char time[32];
	struct tm utc;

	strftime(time, sizeof(time), TIME_FORMAT, gmtime_r(&seconds, &utc));
	return g_strconcat(time, "-", trigger_names[trigger], ".sb", ending, NULL);
}

/*
 * Returns the fd of a new, unfinished recording, or -1. If its name is taken, it gets a later one.
 */
int archive_begin(enum trigger trigger, __u64 wall_time)
{
	time_t seconds = (time_t)(wall_time / NSEC_PER_SEC);

	do {
		g_autofree char *whole = name_at(seconds, trigger, "");

		g_free(draft.name);
		draft.name = name_at(seconds++, trigger, UNFINISHED);
		errno = EEXIST;
		if (faccessat(directory, whole, F_OK, AT_SYMLINK_NOFOLLOW))
			draft.fd = openat(directory, draft.name,
					  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	} while (draft.fd < 0 && errno == EEXIST);
	draft.trigger = trigger;
	if (draft.fd >= 0)
		flock(draft.fd, LOCK_EX | LOCK_NB);
	return draft.fd;
}

/* Gives the recording its final name. Returns its path, or NULL with errno set. */
char *archive_publish(void)
{
	g_autofree char *name = g_strndup(draft.name, strlen(draft.name) - strlen(UNFINISHED));

	if (renameat(directory, draft.name, directory, name))
		return NULL;
	fsync(directory);
	close(draft.fd);
	draft.fd = -1;
	keep_within_size(name);
	return g_build_filename(directory_path, name, NULL);
}

/* Removes the unfinished recording, if there is one. */
void archive_discard(void)
{
	if (draft.fd < 0)
		return;
	unlinkat(directory, draft.name, 0);
	close(draft.fd);
	draft.fd = -1;
}
