// SPDX-License-Identifier: GPL-2.0
/* Causes for which a program does not start. */
#include <elf.h>
#include <sys/utsname.h>

#include "lookup.h"

/* The kernel reads this much of a script, and follows this many interpreters. */
#define SCRIPT_LINE_MAX		256
#define INTERPRETERS_MAX	5
#define HEADERS_MAX		(64 << 10)

struct start {
	const char *bytes;	/* NULL if the file cannot be read */
	size_t size;
};

/* The next file that an exec needs. */
struct helper {
	const char *role;
	const char *path;	/* NULL if there is none */
};

static struct start start_of(struct inquiry *inquiry, const struct node *file)
{
	struct start start = { .size = HEADERS_MAX };

	start.bytes = read_start(inquiry, file, &start.size);
	return start;
}

static bool is_elf(struct start start)
{
	return start.size >= sizeof(Elf64_Ehdr) && after(start.bytes, ELFMAG);
}

/* Copies from @offset in the file, and returns false if that is not within @start. */
static bool take(struct start start, __u64 offset, void *to, size_t size)
{
	if (offset > start.size || size > start.size - offset)
		return false;
	memcpy(to, start.bytes + offset, size);
	return true;
}

static const char *loader_in(struct start start)
{
	bool is_64bit = start.bytes[EI_CLASS] == ELFCLASS64;
	const Elf64_Ehdr *wide = (const void *)start.bytes;
	const Elf32_Ehdr *narrow = (const void *)start.bytes;

	for (size_t i = 0; i < (is_64bit ? wide->e_phnum : narrow->e_phnum); i++) {
		Elf32_Phdr small;
		Elf64_Phdr large;

		if (is_64bit ? !take(start, wide->e_phoff + i * sizeof(large), &large,
				     sizeof(large)) :
			       !take(start, narrow->e_phoff + i * sizeof(small), &small,
				     sizeof(small)))
			break;
		if (!is_64bit)
			large = (Elf64_Phdr){ .p_type = small.p_type, .p_offset = small.p_offset };
		if (large.p_type == PT_INTERP && large.p_offset < start.size)
			return start.bytes + large.p_offset;
	}
	return NULL;
}

static struct helper helper_of(struct inquiry *inquiry, const struct node *file)
{
	struct start start = start_of(inquiry, file);
	const char *line = after(start.bytes, "#!");

	if (!line)
		return (struct helper){ "loader", is_elf(start) ? loader_in(start) : NULL };
	line += strspn(line, " \t");
	return (struct helper){
		"interpreter",
		own(inquiry, g_strndup(line, MIN(strcspn(line, " \t\n"), SCRIPT_LINE_MAX))),
	};
}

/* A carriage return is the commonest fault in such a name, and people know it as \r. */
static const char *quoted(struct inquiry *inquiry, const char *path)
{
	bool has_return = ends_with(path, "\r");
	const char *rest = own(inquiry, g_strndup(path, strlen(path) - has_return));

	return own(inquiry, g_strconcat("\"", shown(inquiry, rest), has_return ? "\\r\"" : "\"",
					NULL));
}

/* The working directory is known only if the program's own path was relative to it. */
static const struct walk *walk_to_helper(struct inquiry *inquiry, const char *path)
{
	return walk_along(inquiry, inquiry->call->call == CALL_execve ? inquiry->directories[0] :
									"", path, true);
}

static bool helper_is_missing(struct inquiry *inquiry)
{
	const struct node *program = file_of(inquiry, 0), *file = program;

	for (int i = 0; file && i < INTERPRETERS_MAX; i++) {
		struct helper helper = helper_of(inquiry, file);
		const struct walk *walk = walk_to_helper(inquiry, helper.path ?: "");
		const char *name = name_of_node(inquiry, file);

		if (!helper.path || !*helper.path)
			break;
		if (walk->end != WALK_NO_FILE && walk->end != WALK_NO_DIRECTORY)
			file = walk->end == WALK_FOUND ? walk->last : NULL;
		else if (file == program)
			return observe(inquiry, "its %s %s does not exist", helper.role,
				       quoted(inquiry, helper.path));
		else
			return observe(inquiry, "the %s %s of %s does not exist", helper.role,
				       quoted(inquiry, helper.path), name);
	}
	return false;
}

/* Gives the answer and returns true, if the caller may not run @file. It may be NULL. */
bool say_not_executable(struct inquiry *inquiry, const struct node *file)
{
	if (!file)
		return false;
	if (!has_mode(file, S_IFREG))
		return say(inquiry, "%s is %s", name_of_node(inquiry, file),
			   has_mode(file, S_IFDIR) ? "a directory" : "not a regular file");
	if (has_option(file->mount->options, "noexec"))
		return observe(inquiry, "%s is on %s, which is mounted noexec",
			       shown(inquiry, file->path), shown(inquiry, file->mount->point));
	return say_denied(inquiry, file, X_OK);
}

static bool is_not_executable(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);

	for (int i = 0; file && i <= INTERPRETERS_MAX; i++) {
		const struct walk *walk;
		const char *path;

		if (say_not_executable(inquiry, file))
			return true;
		path = helper_of(inquiry, file).path;
		if (!path || !*path)
			break;
		walk = walk_to_helper(inquiry, path);
		if (walk->end == WALK_NO_SEARCH)
			return say_denied(inquiry, walk->last, X_OK);
		file = walk->end == WALK_FOUND ? walk->last : NULL;
	}
	return false;
}

static bool is_for_another_machine(struct inquiry *inquiry)
{
	static const struct {
		unsigned int number;
		const char *name, *runs_on;
	} machines[] = {
		{ EM_X86_64, "x86-64", "x86_64" }, { EM_386, "32-bit x86", "x86_64" },
		{ EM_AARCH64, "arm64", "aarch64" }, { EM_ARM, "32-bit ARM", "aarch64" },
		{ EM_RISCV, "RISC-V", "riscv64" }, { EM_PPC64, "PowerPC", "ppc64le" },
	};
	struct start start = start_of(inquiry, file_of(inquiry, 0));
	struct utsname system;

	if (!is_elf(start) || uname(&system))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (((const Elf64_Ehdr *)(const void *)start.bytes)->e_machine ==
		    machines[i].number && !is(machines[i].runs_on, system.machine))
			return say(inquiry, "%s is a program for %s, and this machine is %s",
				   name_of_node(inquiry, file_of(inquiry, 0)), machines[i].name,
				   system.machine);
	return false;
}

static bool has_no_format(struct inquiry *inquiry)
{
	struct start start = start_of(inquiry, file_of(inquiry, 0));
	const char *fault = "is not an ELF program, and does not begin with #!";

	if (!start.bytes || after(start.bytes, ELFMAG) || after(start.bytes, "#!"))
		return false;
	if (!start.size)
		fault = "is empty";
	else if (after(start.bytes, "\xef\xbb\xbf#!"))
		fault = "has a byte order mark before its #!";
	return say(inquiry, "%s %s", name_of_node(inquiry, file_of(inquiry, 0)), fault);
}

static bool writes_to(pid_t pid, int fd, const void *file)
{
	g_autofree char *entry = g_strdup_printf("fd/%d", fd);

	return leads_to(pid, entry, file) && is_open_for_writing(pid, fd);
}

static bool is_being_written(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	pid_t pid = file ? find_fd(inquiry, writes_to, file, NULL) : 0;

	return pid && observe(inquiry, "%s has it open for writing", process_name(inquiry, pid));
}

static bool runs(pid_t pid, const void *file)
{
	return leads_to(pid, "exe", file);
}

static bool is_being_run(struct inquiry *inquiry)
{
	const struct node *file = file_of(inquiry, 0);
	pid_t pid = file ? find_process(inquiry, runs, file) : 0;

	return pid && observe(inquiry, "%s is running it", process_name(inquiry, pid));
}

/* See "Limits on size of arguments and environment" in execve(2). */
static bool arguments_are_too_long(struct inquiry *inquiry)
{
	__u64 quarter = inquiry->context->limits[RLIMIT_STACK] / 4;
	__u64 longest = 32 * sysconf(_SC_PAGESIZE);

	return say(inquiry, "arguments and variables may take %s in all, and %s each",
		   shown_size(inquiry, CLAMP(quarter, 128 << 10, 6 << 20)),
		   shown_size(inquiry, longest));
}

const struct rule exec_rules[] = {
	{ ENOENT, EXECS, helper_is_missing },
	{ EACCES, EXECS, is_not_executable },
	{ ENOEXEC, EXECS, is_for_another_machine },
	{ ENOEXEC, EXECS, has_no_format },
	{ ETXTBSY, EXECS, is_being_written },
	{ ETXTBSY, OPENS | TRUNCATES, is_being_run },
	{ E2BIG, EXECS, arguments_are_too_long },
	{}
};
