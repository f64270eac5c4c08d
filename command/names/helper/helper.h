/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The helper consists of two processes. The finder keeps root's privileges and opens files, but
 * does not parse them. The parser does that. It runs as the user nobody, under a seccomp filter
 * that keeps it from opening anything itself.
 */
#ifndef HELPER_H
#define HELPER_H

#include <elfutils/libdwfl.h>

#include "protocol.h"

/* finder.c */
enum request_kind {
	FIND_FILE,	/* the ELF file @path, in the @attempt'th of the places where it may be */
	FIND_MAPPED_FILE,	/* the same, for one that @pid may still map */
	FIND_DOWNLOAD,	/* the debug file whose build id is @path, from debuginfod */
	FIND_JIT_MAP,	/* of @pid, which is negative if the process has ended */
};

struct request {
	enum request_kind kind;
	pid_t pid;
	unsigned int attempt;
	char path[PATH_MAX];
};

/* The finder returns these error codes in place of an fd. */
#define NOT_THERE	(-1)
#define NO_MORE_PLACES	(-2)
#define TIMED_OUT	(-3)

void finder_prepare(int opener, __u64 patience_ns);
int find(const struct request *request);

/* download.c */
int download(const char *build_id, __u64 time_limit_ns);

/* start.c: the parser calls this to have a file opened. */
int ask_finder(enum request_kind kind, pid_t pid, unsigned int attempt, const char *path);

/* sandbox.c */
void enter_sandbox(const char *name, pid_t parent);

/* object.c: an ELF file with its debug file. */
struct symbol {
	__u64 start, size;
	const char *name;
	int binding;
};

struct unit_range {
	__u64 start, end;
	Dwarf_Die unit;
};

struct object {
	struct file_id id;
	Dwfl *session;
	Dwfl_Module *module;	/* NULL if no file was found */
	Elf *elf;
	Elf_Data *go_table;
	__u64 go_text;		/* the address from which that table counts, or 0 */
	__u64 used_at;
	/* Both arrays are NULL until they are first needed, and are sorted by start address. */
	GArray *symbols;	/* of struct symbol */
	GArray *ranges;		/* of struct unit_range */
};

struct object *object_of(const struct file_id *id);
Elf_Scn *section_named(Elf *elf, const char *name);
void close_objects_unused_since(__u64 time);
bool has_download_just_timed_out(void);

/* symbols.c */
const struct symbol *symbol_at(struct object *object, __u64 address);
void list_aliases(struct object *object, const struct symbol *symbol, char *aliases, size_t size);
enum presence presence_in_symbols(struct object *object, const char *pattern);

/* dwarf.c */
void describe_by_dwarf(struct object *object, __u64 address, struct answer *answer);
bool is_inlined_somewhere(struct object *object, const char *pattern);

/* golang.c */
void find_go_table(struct object *object);
void describe_by_go_table(const struct object *object, __u64 address, struct answer *answer);
bool is_in_go_table(const struct object *object, const char *pattern);

/* callee.c */
void find_callee(struct object *object, __u64 return_address, struct answer *answer);

/* jit.c */
void describe_by_jit_map(pid_t pid, __u64 address, struct answer *answer);
void close_jit_maps(void);

/* demangle.c */
void put_readable(char *name, const char *symbol, bool is_go);

/* parser.c */
void answer_questions(int socket);

#endif
