// SPDX-License-Identifier: GPL-2.0
/* How parameters take their values, and refuse them. */
#include <sys/klog.h>

#include "kselftest_harness.h"
#include "lib.h"

static char *last_log_line(void)
{
	static char log[4096];
	int len = MUST(klogctl(3, log, sizeof(log) - 1));

	log[len - 1] = '\0';
	return strrchr(log, '\n') ?: log;
}

TEST(forms_of_one_list)
{
	static const char *const forms[] = {
		"getsid,getpgid", "getsid,getpgid\n", "getsid,getpgid\r\n",
		" getsid ,\tgetpgid\t\n",
		"getsid,getpgid,\n", "GetSid,GETPGID\n", "get[sp]*id,!getpid,! getppid\n",
	};

	trace_self("kill");
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		set_param("syscalls", "kill");
		ASSERT_EQ(0, try_param("syscalls", forms[i]));
		set_param("syscalls", "%s", get_param("syscalls"));
		set_param("clear", "1");
		getsid(0);
		getpgid(0);
		getppid();
		kill(0, 0);
		EXPECT_EQ(2, count_matches(read_trace(), self, "get@@id(pid: 0) = @@"));
		EXPECT_EQ(2, get_stat("calls"));
	}
}

TEST(forms_of_other_values)
{
	static const char *const cases[][3] = {
		{ "follow", "n\r\n", "N" }, { "follow", " YES ", "Y" }, { "follow", "0", "N" },
		{ "follow", "on\n", "Y" }, { "follow", "False", "N" }, { "time", "Wall\n", "wall" },
		{ "buffer_size_kb", " 0100\r\n", "100" }, { "clear", "1\n", "0" },
		{ "comms", "a\\,b,\\!c\n", "a\\,b,\\!c" }, { "comms", "\n", "" },
		{ "min_duration_us", "1.5 s\n", "1500000" }, { "min_duration_us", "1ns", "1" },
		{ "min_duration_us", "2min", "120000000" }, { "buffer_size_kb", "1M", "1024" },
		{ "string_size", "4K", "4096" },
	};

	trace_self("kill");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, try_param(cases[i][0], cases[i][1]));
		EXPECT_STREQ(cases[i][2], get_param(cases[i][0]));
	}
}

TEST(a_bad_value_changes_nothing_and_is_explained)
{
	static const char *const cases[][3] = {
		{ "syscalls", "futex,futx", "futx" }, { "syscalls", "%nope", "%nope" },
		{ "syscalls", "zz*", "zz*" }, { "syscalls", "futex;ioctl", "futex;ioctl" },
		{ "syscalls", "futex ioctl", "futex ioctl" }, { "syscalls", "futex,,ioctl", "," },
		{ "syscalls", "!", "!" }, { "comms", "a\nb\n", "a@@b@@" },
		{ "ops", "FUTEX_SLEEP", "FUTEX_SLEEP" }, { "pids", "1,bash", "bash" },
		{ "pids", "4194303", "4194303" }, { "pids", "-1", "-1" }, { "tids", "0", "0" },
		{ "pids", "1.0", "1.0" }, { "target", "4194303", "4194303" },
		{ "uids", "root", "root" }, { "uids", "-1", "-1" }, { "errors", "ENOPE", "ENOPE" },
		{ "cgroup", "/no/such", "/no/such" }, { "min_duration_us", "1mx", "1mx" },
		{ "min_duration_us", "2h", "2h" }, { "min_duration_us", ".s", ".s" },
		{ "buffer_size_kb", "1.5.1M", "1.5.1M" },
		{ "min_duration_us", "1,000", "1,000" }, { "follow", "nope", "nope" },
		{ "follow", "10", "10" }, { "time", "utc", "utc" }, { "buffer_size_kb", "0", "0" },
		{ "buffer_size_kb", "99999999999", "99999999999" }, { "buffer_size_kb", "\n", "" },
		{ "from_exec", "1,2", "1,2" },
	};

	trace_self("kill");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *name = cases[i][0], *before = get_param(name), *logged, *log;

		EXPECT_EQ(EINVAL, try_param(name, cases[i][1]));
		EXPECT_STREQ(before, get_param(name));
		logged = text("@@sysbeauty: %s: \"%s\": @@", name, cases[i][2]);
		log = last_log_line();
		EXPECT_STREQ(expected_if_matching(logged, log), log);
	}
	kill(0, 0);
	EXPECT_CALL(self, "kill(pid: 0, sig: 0) = 0");
}

TEST(the_longest_value)
{
	char *longest = text("%04094d", 0);

	trace_self("kill");
	set_param("comms", "%s", longest);
	EXPECT_STREQ(longest, get_param("comms"));
	EXPECT_EQ(E2BIG, try_param("comms", text("%04095d", 1)));
	EXPECT_EQ(E2BIG, try_param("comms", text("%09000d", 1)));
	EXPECT_STREQ(longest, get_param("comms"));
}

TEST(a_value_can_be_written_back_after_its_process_has_gone)
{
	pid_t child = spawn_sleeper("brief");

	trace_self("kill");
	set_param("pids", "%d", child);
	kill(child, SIGKILL);
	wait(NULL);
	EXPECT_EQ(0, try_param("pids", get_param("pids")));
	EXPECT_EQ(EINVAL, try_param("tids", get_param("pids")));
}

TEST_HARNESS_MAIN
