// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "config/display.h"
#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "instance.h"

#define REFUSAL_MAX	1024

static int control = -1;
/* The set of other fds that we have open. Each of them keeps the module loaded. */
static GHashTable *files;

void instance_create(void)
{
	files = g_hash_table_new(NULL, NULL);
	control = open_device();
	/* A run with a COMMAND does this check later, so as not to delay its start. */
	if (!options.command)
		compare_versions();
}

/* Returns false while a recording is being read. */
bool instance_exists(void)
{
	return control >= 0;
}

/* Also closes the files that an error has left open, so that the module can be unloaded. */
void instance_close(void)
{
	void *fd;

	for_each_value(fd, files)
		close(GPOINTER_TO_INT(fd));
	g_hash_table_remove_all(files);
	close(control);
	control = -1;
}

static int track(int fd)
{
	if (fd >= 0)
		g_hash_table_add(files, GINT_TO_POINTER(fd));
	return fd;
}

void instance_close_file(int fd)
{
	g_hash_table_remove(files, GINT_TO_POINTER(fd));
	close(fd);
}

/*
 * Ends the run with the module's reason for rejecting a value of the parameter @name. The module
 * gives it in the form NAME: "WORD": REASON.
 */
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
	    suggestion_for(g_strndup(word, strcspn(word, "\"")), values_of(name)));
}

/* @instance is the fd that owns it. Returns false, with errno set, if the module refuses. */
bool instance_assign(int instance, const char *name, const char *value)
{
	char *assignment = g_strconcat(name, "=", value, NULL);
	bool is_taken = write(instance, assignment, strlen(assignment)) >= 0;

	free(assignment);
	return is_taken;
}

bool instance_try(const char *name, const char *value)
{
	return instance_assign(control, name, value);
}

void instance_set(const char *name, const char *value)
{
	if (!instance_try(name, value))
		explain_refusal(name, errno);
}

/*
 * Applies all settings except the one that starts tracing. It then reads the parameters back from
 * the instance, and sets the display options to match.
 */
void instance_configure(void)
{
	const struct setting *each;
	char *now;

	for_each_element(each, settings())
		if (!is(each->name, "enabled"))
			instance_set(each->name, each->value);
	now = instance_read("parameters");
	display_as_instance(now);
	g_free(now);
}

static int open_by(unsigned long request, const char *file)
{
	char name[SYSBEAUTY_NAME_MAX] = "";
	int fd;

	g_strlcpy(name, file, sizeof(name));
	fd = TEMP_FAILURE_RETRY(ioctl(control, request, name));
	if (fd < 0)
		die("cannot open the module's %s: %m", file);
	return fd;
}

/* Opens a file for its text. Close it with instance_close_file(), as with a stream. */
int instance_open(const char *file, bool is_of_default)
{
	return track(open_by(is_of_default ? SYSBEAUTY_OPEN_DEFAULT : SYSBEAUTY_OPEN, file));
}

static int open_stream_of(int instance, const char *file, unsigned int flags)
{
	struct sysbeauty_stream_request request = { .flags = flags };

	g_strlcpy(request.name, file, sizeof(request.name));
	return track(TEMP_FAILURE_RETRY(ioctl(instance, SYSBEAUTY_OPEN_STREAM, &request)));
}

/* @flags are those of struct sysbeauty_stream_request. Returns -1 if it fails. */
int instance_open_stream(const char *file, unsigned int flags)
{
	return open_stream_of(control, file, flags);
}

static char *read_by(unsigned long request, const char *file)
{
	char *text = read_all(open_by(request, file));

	if (!text)
		die("cannot read the module's %s: %m", file);
	return text;
}

char *instance_read(const char *file)
{
	return read_by(SYSBEAUTY_OPEN, file);
}

char *instance_read_default(const char *file)
{
	return read_by(SYSBEAUTY_OPEN_DEFAULT, file);
}

/* Returns a parameter of the default instance, as it was when this was first called. */
const char *default_setting(const char *name)
{
	static char **lines;

	if (!lines) {
		char *all = instance_read_default("parameters");

		lines = g_strsplit(all, "\n", -1);
		g_free(all);
	}
	for (char **line = lines; *line; line++)
		if (after(after(*line, name), "="))
			return strchr(*line, '=') + 1;
	return "";
}

/*
 * Starts another instance for the same processes. @assignments has a name and a value for each of
 * its own parameters, and then NULL. Returns its stream and sets *@owner, or returns -1. Both fds
 * are for instance_close_file().
 */
int side_instance_open(const char *const *assignments, unsigned int flags, int *owner)
{
	static const char *const shared[] = { "pids", "follow", "uids", "cgroup" };
	int side = track(open(SYSBEAUTY_DEVICE, O_RDWR | O_CLOEXEC)), stream = -1, err;
	bool is_set = side >= 0;

	for (; *assignments; assignments += 2)
		is_set = is_set && instance_assign(side, assignments[0], assignments[1]);
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		is_set = is_set && (!setting(shared[i]) ||
				    instance_assign(side, shared[i], setting(shared[i])));
	if (is_set)
		stream = open_stream_of(side, "trace_pipe", flags);
	*owner = side;
	if (stream >= 0 && instance_assign(side, "enabled", "Y"))
		return stream;
	err = errno;
	instance_close_file(stream);
	instance_close_file(side);
	errno = err;
	return -1;
}

/* Returns an fd for SYSBEAUTY_REOPEN, or -1 if there is no instance. */
int get_opener(void)
{
	return instance_exists() ? ioctl(control, SYSBEAUTY_GET_OPENER) : -1;
}

/* Returns false, with errno set, if the module has refused @table. */
bool add_interpreter(const struct sysbeauty_interpreter *table)
{
	return !ioctl(control, SYSBEAUTY_ADD_INTERPRETER, table);
}

/* Returns how many bytes it has put in @buffer; see struct sysbeauty_codes. */
size_t fetch_codes(void *buffer, bool forgets)
{
	const struct sysbeauty_codes request = { .buffer = (uintptr_t)buffer, .forgets = forgets };
	int size = ioctl(control, SYSBEAUTY_FETCH_CODES, &request);

	return MAX(size, 0);
}

/* Returns the number that our /proc has for a thread of a line, or 0. */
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

/* As describe_fd(), with the kind of the file and the ends of a socket. */
bool inspect_fd(pid_t tid, int fd, struct sysbeauty_fd_details *details)
{
	details->file.tid = tid;
	details->file.fd = fd;
	return !ioctl(control, SYSBEAUTY_INSPECT_FD, details);
}

/* Returns the host's id of one of the living processes that pids has, or 0 past the last. */
pid_t traced_process(unsigned int index)
{
	pid_t id = ioctl(control, SYSBEAUTY_TRACED_PROCESS, index);

	return MAX(id, 0);
}

bool has_alarm(pid_t tid)
{
	return ioctl(control, SYSBEAUTY_HAS_ALARM, tid) > 0;
}

/* Returns the thread that a lock in shared memory knows as @recorded, or 0. */
pid_t holder_of_shared_lock(pid_t waiter, __u64 address, pid_t recorded)
{
	struct sysbeauty_holder asked = { address, waiter, recorded };
	pid_t id = ioctl(control, SYSBEAUTY_FIND_HOLDER, &asked);

	return MAX(id, 0);
}
