// SPDX-License-Identifier: GPL-2.0
/* The run's instance; see docs/instances.md. */
#include <sys/ioctl.h>

#include "formats/format.h"
#include "names/names.h"
#include "options.h"
#include "settings.h"
#include "source.h"
#include "system/system.h"
#include "words.h"

#define REFUSAL_MAX	1024

static int control = -1;
static int *files;
static size_t nr_files;

static int get_opener(void)
{
	return ioctl(control, SYSBEAUTY_GET_OPENER);
}

void instance_create(void)
{
	control = open_device();
	names_find_processes_with(local_id);
	names_open_files_with(get_opener);
	/* COMMAND need not wait for that. */
	if (!options.command)
		compare_versions();
}

/* With the files that an error has left open, each of which would keep the module loaded. */
void instance_close(void)
{
	names_stop();
	for (size_t i = 0; i < nr_files; i++)
		close(files[i]);
	nr_files = 0;
	close(control);
	control = -1;
}

/* A refusal reads NAME: "WORD": REASON. */
static _Noreturn void explain_refusal(const char *name, int err)
{
	char refusal[REFUSAL_MAX] = "";
	const char *reason, *word;

	if (read(control, refusal, sizeof(refusal) - 1) <= 0 || !strchr(refusal, ' '))
		die("bad value for %s: %s", name, strerror(err));
	refusal[strcspn(refusal, "\n")] = '\0';
	reason = strchr(refusal, ' ') + 1;
	word = after(reason, "\"") ?: "";
	die("bad value for %s: %s%s", name, reason,
	    suggestion_for(xstrndup(word, strcspn(word, "\"")), values_of(name)));
}

static bool assign(int instance, const char *name, const char *value)
{
	char *assignment = concat(name, "=", value, NULL);
	bool is_taken = write(instance, assignment, strlen(assignment)) >= 0;

	free(assignment);
	return is_taken;
}

bool instance_try(const char *name, const char *value)
{
	return assign(control, name, value);
}

void instance_set(const char *name, const char *value)
{
	if (!instance_try(name, value))
		explain_refusal(name, errno);
}

/* All settings but the one that starts it. How they read back decides the display. */
void instance_configure(void)
{
	const struct setting *each;
	char *now;

	map_for_each(each, &settings)
		if (each->value && !is(each->name, "enabled"))
			instance_set(each->name, each->value);
	now = instance_read("parameters");
	display.is_json = after(value_in(now, "format="), "json");
	display.is_wall_time = after(value_in(now, "time="), "wall");
	display.shows_zeros = after(value_in(now, "show_zeros="), "Y");
	display.looks_up_names = true;
	display.depth = (unsigned int)number_in(now, "stack=");
	free(now);
}

static int open_by(unsigned long request, const char *file)
{
	char name[SYSBEAUTY_NAME_MAX] = "";
	int fd;

	snprintf(name, sizeof(name), "%s", file);
	do {
		fd = ioctl(control, request, name);
	} while (fd < 0 && errno == EINTR);
	if (fd < 0)
		die("cannot open the module's %s: %m", file);
	return fd;
}

/* The fd lasts as long as the instance, and is not the caller's to close. */
int instance_open(const char *file)
{
	return append(files, nr_files) = open_by(SYSBEAUTY_OPEN, file);
}

int instance_open_default(const char *file)
{
	return append(files, nr_files) = open_by(SYSBEAUTY_OPEN_DEFAULT, file);
}

char *instance_read(const char *file)
{
	char *text = read_all(open_by(SYSBEAUTY_OPEN, file));

	if (!text)
		die("cannot read the %s: %m", file);
	return text;
}

/* A parameter of the default instance, as it was when this was first called. */
const char *default_setting(const char *name)
{
	static struct map values;
	char *all, *rest;

	if (!values.count) {
		all = read_all(open_by(SYSBEAUTY_OPEN_DEFAULT, "parameters"));
		if (!all)
			die("cannot read the module's parameters: %m");
		rest = all;
		for (char *line; (line = strsep(&rest, "\n")) && strchr(line, '=');) {
			const char *key = strsep(&line, "=");

			map_add(&values, TEXT_KEY(key), xstrdup(line));
		}
		free(all);
	}
	return map_find(&values, TEXT_KEY(name)) ?: "";
}

/* A second instance, for other calls of the same processes. Returns its lines, or -1. */
int side_instance_open(const char *calls)
{
	static const char *const shared[] = { "pids", "follow", "uids", "cgroup" };
	int side = open(SYSBEAUTY_DEVICE, O_RDWR | O_CLOEXEC), lines = -1;
	char name[SYSBEAUTY_NAME_MAX] = "trace_pipe.json";
	bool is_set = side >= 0 && assign(side, "syscalls", calls);

	if (side >= 0)
		append(files, nr_files) = side;
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		is_set = is_set &&
			 (!setting(shared[i]) || assign(side, shared[i], setting(shared[i])));
	if (is_set)
		lines = ioctl(side, SYSBEAUTY_OPEN, name);
	if (lines >= 0)
		append(files, nr_files) = lines;
	return lines >= 0 && !fcntl(lines, F_SETFL, O_NONBLOCK) && assign(side, "enabled", "Y") ?
	       lines : -1;
}

/* The number that our /proc has for a thread of a line, or 0. */
pid_t local_id(pid_t host)
{
	pid_t id = ioctl(control, SYSBEAUTY_LOCAL_ID, host);

	return MAX(id, 0);
}

pid_t host_id(pid_t local)
{
	pid_t id = ioctl(control, SYSBEAUTY_HOST_ID, local);

	return MAX(id, 0);
}

bool describe_fd(pid_t tid, int fd, struct sysbeauty_fd *file)
{
	file->tid = tid;
	file->fd = fd;
	return !ioctl(control, SYSBEAUTY_DESCRIBE_FD, file);
}

/* The host's id of one of the living processes that pids has, or 0 past the last. */
pid_t traced_process(unsigned int index)
{
	pid_t id = ioctl(control, SYSBEAUTY_TRACED_PROCESS, index);

	return MAX(id, 0);
}

bool has_alarm(pid_t tid)
{
	return ioctl(control, SYSBEAUTY_HAS_ALARM, tid) > 0;
}

/* The thread that a lock in shared memory knows as @recorded, or 0. */
pid_t holder_of_shared_lock(pid_t waiter, __u64 address, pid_t recorded)
{
	struct sysbeauty_holder asked = { address, waiter, recorded };
	pid_t id = ioctl(control, SYSBEAUTY_FIND_HOLDER, &asked);

	return MAX(id, 0);
}
