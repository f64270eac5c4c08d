// SPDX-License-Identifier: GPL-2.0
/* execve(), whose arguments are gone by the time it returns. */
#include <linux/elf.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "../../module/debugfs/control.h"
#include "kselftest_harness.h"
#include "lib.h"

/* After fork(), some CPUs could not read even the pages that we have touched without a fault. */
static pid_t run(const char *path, char *const *argv)
{
	pid_t child = vfork();

	if (!child) {
		syscall(SYS_execve, path, argv, NULL);
		_exit(1);
	}
	MUST(waitpid(MUST(child), NULL, 0));
	return child;
}

/* The note of a program that was given by @path. */
static char *program_note(const char *path)
{
	char *real = realpath(path, NULL);

	return strcmp(real, path) ? text(" [program %s]", real) : "";
}

static char *hidden(const char *string)
{
	return untouched(string, strlen(string) + 1);
}

static char *make_script(void)
{
	char *path = text("%s/script", scratch_dir());
	int fd = MUST(open(path, O_WRONLY | O_CREAT, 0700));

	dprintf(fd, "#!/bin/sh -e\n");
	close(fd);
	return path;
}

TEST(path_and_argv)
{
	char *argv[5] = { text("true"), text("a b"), text("%s", ""), text("\"\n"), NULL };
	pid_t child;

	trace_self("execve");
	child = run("/bin/true", argv);
	EXPECT_CALL(child,
		    "execve(filename: \"/bin/true\", argv: [\"true\", \"a b\", \"\", \"\\\"\\n\"], envp: NULL) = 0%s",
		    program_note("/bin/true"));
	argv[1] = BAD_ADDRESS;
	argv[2] = NULL;
	child = run("/nonexistent", argv);
	EXPECT_CALL(child,
		    "execve(filename: \"/nonexistent\", argv: [\"true\", 0x1000], envp: NULL) = -1 @@");
	child = run(NULL, BAD_ADDRESS);
	EXPECT_CALL(child, "execve(filename: NULL, argv: 0x1000, envp: NULL) = %s",
		    failure(EFAULT));
}

static pid_t run_with(const char *path, char *const *envp)
{
	char *argv[2] = { text("true"), NULL };
	pid_t child = vfork();

	if (!child) {
		syscall(SYS_execve, path, argv, envp);
		_exit(1);
	}
	MUST(waitpid(MUST(child), NULL, 0));
	return child;
}

#define EXPECT_ENVP(envp, shown)							\
	EXPECT_CALL(run_with("/bin/true", envp),					\
		    "execve(filename: \"/bin/true\", argv: [\"true\"], envp: %s) = 0%s",	\
		    shown, program_note("/bin/true"))

TEST(variables_show_as_far_as_asked)
{
	char *envp[4] = { hidden("KEY=se=cret"), text("A\n="), text("bare"), NULL };

	trace_self("execve");
	EXPECT_ENVP(envp, text("%p", envp));
	set_param("environment", "names");
	EXPECT_ENVP(envp, "[\"KEY\", \"A\\n\", \"bare\"]");
	EXPECT_ENVP(NULL, "[]");
	EXPECT_CALL(run_with("/nonexistent", envp), "execve(@@, envp: %p) = %s", envp,
		    failure(ENOENT));
	set_param("environment", "values");
	EXPECT_ENVP(envp, "[\"KEY=se=cret\", \"A\\n=\", \"bare\"]");
	EXPECT_EQ(EINVAL, try_param("environment", "Y"));
}

TEST(a_huge_environment_is_marked_as_cut)
{
	char *large[4] = { text("A=1"), text("B=%100000d", 2), text("C=3"), NULL };
	char *many[3001] = {};

	for (size_t i = 0; i + 1 < ARRAY_SIZE(many); i++)
		many[i] = text("V%zu=", i);
	trace_self("execve");
	set_param("environment", "values");
	EXPECT_ENVP(large, "[\"A=1\", ...]");
	set_param("environment", "names");
	EXPECT_ENVP(large, "[\"A\", ...]");
	EXPECT_ENVP(many, "[\"V0\", \"V1\", @@\", ...]");
}

TEST(values_reach_only_the_instance_that_asked)
{
	char *envp[2] = { text("KEY=secret"), NULL };
	int instance = MUST(open(SYSBEAUTY_DEVICE, O_RDWR)), fd;
	static char theirs[1 << 16];
	size_t len = 0, got;

	trace_self("execve");
	MUST(dprintf(instance, "environment=values"));
	MUST(dprintf(instance, "syscalls=execve"));
	MUST(dprintf(instance, "pids=%d", self));
	MUST(dprintf(instance, "enabled=Y"));
	EXPECT_ENVP(envp, text("%p", envp));
	set_param("environment", "names");
	EXPECT_ENVP(envp, "[\"KEY\"]");
	fd = MUST(ioctl(instance, SYSBEAUTY_OPEN, "trace"));
	while ((got = MUST(read(fd, theirs + len, sizeof(theirs) - 1 - len))))
		len += got;
	EXPECT_EQ(2, occurrences(theirs, "[\"KEY=secret\"]"));
}

TEST(argv_keeps_to_its_limit_when_it_is_read_again)
{
	char *argv[4] = { hidden("first"), text("%4096d", 2), text("third") };
	char *path = make_script();
	pid_t child;

	trace_self("execve");
	/* With nothing in it, the kernel refuses it only after it has read the arguments. */
	MUST(truncate(path, 0));
	child = run(path, argv);
	EXPECT_CALL(child,
		    "execve(@@, argv: [\"first\", \"%4000s@@\"..., \"third\"], envp: NULL) = %s",
		    "", failure(ENOEXEC));
}

#ifdef __aarch64__
#define EF_ARM_EABI_VER5	0x05000000

TEST(a_32_bit_program_ends_the_call)
{
	struct {
		struct elf32_hdr header;
		struct elf32_phdr segment;
		__u32 code[2];
	} file = {
		{ { ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT }, ET_EXEC, EM_ARM,
		  EV_CURRENT, 0x10000 + sizeof(file) - sizeof(file.code), sizeof(file.header), 0,
		  EF_ARM_EABI_VER5, sizeof(file.header), sizeof(file.segment), 1 },
		{ PT_LOAD, 0, 0x10000, 0, sizeof(file), sizeof(file), PF_R | PF_X, 0x10000 },
		{ 0xe3a07001, 0xef000000 },	/* mov r7, #1; svc 0: exit */
	};
	char *path = make_script();
	int fd = MUST(open(path, O_WRONLY));

	MUST(write(fd, &file, sizeof(file)));
	close(fd);
	trace_self("execve");
	run(path, (char *[]){ path, NULL });
	EXPECT_CALL(0, "execve(@@) = 0");
}
#endif

TEST(the_caller_keeps_its_old_name)
{
	char *argv[2] = { "true" };

	trace_self("execve");
	EXPECT_STREQ("test", last_call(run("/bin/true", argv), "execve(").comm);
}

TEST(arguments_on_untouched_pages)
{
	char *argv[4] = { hidden("name"), text("seen"), hidden("unseen"), NULL };
	char *script = make_script();
	pid_t child;

	trace_self("execve");
	child = run(hidden("/bin/true"), argv);
	EXPECT_CALL(child,
		    "execve(filename: \"/bin/true\", argv: [\"name\", \"seen\", \"unseen\"], envp: NULL) = 0%s",
		    program_note("/bin/true"));
	argv[0] = hidden("name");
	argv[2] = hidden("unseen");
	child = run("/bin/true", untouched(argv, sizeof(argv)));
	EXPECT_CALL(child,
		    "execve(filename: \"/bin/true\", argv: [\"name\", \"seen\", \"unseen\"], envp: NULL) = 0%s",
		    program_note("/bin/true"));
	/* An interpreter replaces argv[0], so only a kernel that tells of an exec ahead has it. */
	argv[0] = hidden("name");
	argv[2] = hidden("unseen");
	child = run(hidden(script), argv);
	EXPECT_CALL(child,
		    "execve(filename: \"%s\", argv: [%s, \"seen\", \"unseen\"], envp: NULL) = 0 [program %s]",
		    script,
		    access("/sys/kernel/tracing/events/sched/sched_prepare_exec", F_OK) ?
		    text("%p", argv[0]) : "\"name\"", realpath("/bin/sh", NULL));
}

TEST(an_fd_and_a_name_on_an_untouched_page)
{
	char *real = realpath("/bin/true", NULL), *argv[2] = { text("true") };
	int fd = MUST(open(real, O_PATH)), root = MUST(open("/", O_PATH));
	const struct { int fd; char *name, *note; } execs[] = {
		{ fd, "", text(" [program %s]", real) }, { root, real + 1, "" }, { root, real, "" },
	};

	trace_self("execveat");
	for (size_t i = 0; i < ARRAY_SIZE(execs); i++) {
		char *name = hidden(execs[i].name);
		pid_t child = vfork();

		if (!child)
			_exit(syscall(SYS_execveat, execs[i].fd, name, argv, NULL, AT_EMPTY_PATH));
		wait(NULL);
		EXPECT_CALL(child, "execveat(@@, filename: \"%s\", argv: [\"true\"], @@) = 0%s",
			    execs[i].name, execs[i].note);
	}
}

TEST(a_link_and_a_relative_path)
{
	char *real = realpath("/bin/true", NULL), *dir = scratch_dir(), *argv[2] = { "true" };

	MUST(chdir(dir));
	MUST(symlink(real, "alias"));
	MUST(system("cp alias copy"));
	trace_self("execve");
	EXPECT_CALL(run("./alias", argv), "execve(@@) = 0 [program %s] [cwd %s]", real, dir);
	EXPECT_CALL(run("./copy", argv), "execve(@@) = 0 [cwd %s]", dir);
	EXPECT_CALL(run(real, argv), "execve(@@) = 0");
	run("./alias", argv);
	set_param("format", "json");
	EXPECT_TRUE(matches(text("{@@],\"program\":\"%s\",\"cwd\":\"%s\"@@}\n", real, dir),
			    drain_pipe()));
}

TEST(a_long_argument_leaves_the_others_whole)
{
	char *argv[6] = { "true", "-cp", text("%06000d", 0), "Main", "--port=1" };

	trace_self("execve");
	for (int is_hidden = 0; is_hidden < 2; is_hidden++) {
		pid_t child = run(realpath("/bin/true", NULL),
				  is_hidden ? untouched(argv, sizeof(argv)) : argv);

		EXPECT_CALL(child,
			    "execve(@@[\"true\", \"-cp\", \"%04000d@@\"..., \"Main\", \"--port=1\"], envp: NULL) = 0",
			    0);
	}
}

TEST(many_arguments_on_untouched_pages)
{
	char *argv[129] = {}, *expected = "", words[128][8], *hidden_words;

	for (int i = 0; i < 128; i++) {
		sprintf(words[i], "%d", i);
		expected = text("%s%s\"%d\"", expected, i ? ", " : "", i);
	}
	hidden_words = untouched(words, sizeof(words));
	for (int i = 0; i < 128; i++)
		argv[i] = hidden_words + i * sizeof(*words);
	trace_self("execve");
	EXPECT_CALL(run(realpath("/bin/true", NULL), argv),
		    "execve(@@, argv: [%s], envp: NULL) = 0", expected);
}

TEST(long_argv_is_cut_and_marked)
{
	char *argv[201] = {}, *expected = "";
	pid_t child;

	trace_self("execve");
	for (int i = 0; i < 200; i++) {
		argv[i] = text("argument-number-%07d", i);
		if (i < 128)
			expected = text("%s\"%s\", ", expected, argv[i]);
	}
	child = run(realpath("/bin/true", NULL), argv);
	EXPECT_CALL(child, "execve(@@, argv: [%s...], envp: NULL) = 0", expected);
	argv[0] = text("%05000d", 0);
	child = run(realpath("/bin/true", NULL), argv);
	EXPECT_CALL(child, "execve(@@, argv: [\"%01024d@@\"..., %s...], envp: NULL) = 0", 0,
		    strchr(expected, ' ') + 1);
}

TEST(execveat_alone_is_closed)
{
	int dir = MUST(open("/dev/..", O_PATH));
	char *argv[2] = { text("true") };
	pid_t child;

	trace_self("execveat");
	child = MUST(fork());
	if (!child)
		syscall(SYS_execveat, dir, text("bin/true"), argv, NULL, AT_SYMLINK_NOFOLLOW);
	wait(NULL);
	EXPECT_CALL(child,
		    "execveat(fd: %d</>, filename: \"bin/true\", argv: [\"true\"], envp: NULL, flags: AT_SYMLINK_NOFOLLOW) = 0%s",
		    dir, program_note("/bin/true"));
}

static void *exec_true(void *unused)
{
	execl("/bin/true", "true", NULL);
	return NULL;
}

TEST(from_a_second_thread)
{
	pthread_t thread;
	struct line line;
	pid_t child;

	trace_self("execve,exit_group");
	child = MUST(fork());
	if (!child) {
		pthread_create(&thread, NULL, exec_true, NULL);
		pause();
	}
	wait(NULL);
	line = last_call(0, "execve(");
	EXPECT_TRUE(matches("execve(filename: \"/bin/true\", argv: [\"true\"], @@) = 0@@",
			    line.call));
	EXPECT_NE(child, line.tid);
	EXPECT_CALL(child, "exit_group(error_code: 0) = ?");
}

TEST(a_filter_that_matches_only_afterwards)
{
	char *argv[2] = { "true" };
	pid_t child;

	trace_self("execve");
	set_param("comms", "true");
	child = run("/bin/true", argv);
	EXPECT_CALL(child, "execve(filename: ?, argv: ?, envp: ?) = 0");
}

TEST_HARNESS_MAIN
