// SPDX-License-Identifier: GPL-2.0
/*
 * Downloads debug files from debuginfod. A download delays all other lookups, even of local files,
 * so no more are tried once one has timed out.
 */
#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include "helper.h"

/* How long a server may stay silent, unless the user has set DEBUGINFOD_TIMEOUT. */
#define SILENCE_SECONDS	"2"

static debuginfod_client *client;
static typeof(debuginfod_find_debuginfo) *fetch;
static __u64 deadline;

static int is_past_deadline(debuginfod_client *unused, long done, long total)
{
	return now_ns() > deadline;
}

/*
 * Loads libdebuginfod and creates the client, which stays NULL on failure. The library depends on
 * some thirty others, so it is loaded only when a download is needed.
 */
static void load_library(void)
{
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	typeof(debuginfod_set_progressfn) *set_progress;
	typeof(debuginfod_begin) *begin;

	if (!library)
		return;
	begin = dlsym(library, "debuginfod_begin");
	fetch = dlsym(library, "debuginfod_find_debuginfo");
	set_progress = dlsym(library, "debuginfod_set_progressfn");
	setenv(DEBUGINFOD_TIMEOUT_ENV_VAR, SILENCE_SECONDS, false);
	setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
	client = begin && fetch && set_progress ? begin() : NULL;
	if (client)
		set_progress(client, is_past_deadline);
}

/*
 * Downloads the debug file for @build_id. Returns an fd, NOT_THERE or TIMED_OUT. After the first
 * time-out, every later call returns NOT_THERE at once.
 */
int download(const char *build_id, __u64 time_limit_ns)
{
	static bool has_given_up;
	int fd;

	if (has_given_up || !*(getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "") ||
	    build_id[strspn(build_id, "0123456789abcdef")])
		return NOT_THERE;
	if (!client)
		load_library();
	if (!client)
		return NOT_THERE;
	deadline = now_ns() + time_limit_ns;
	fd = fetch(client, (const unsigned char *)build_id, 0, NULL);
	has_given_up = fd == -ETIME || (fd < 0 && now_ns() > deadline);
	return has_given_up ? TIMED_OUT : MAX(fd, NOT_THERE);
}
