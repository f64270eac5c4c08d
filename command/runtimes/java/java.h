/* SPDX-License-Identifier: GPL-2.0 */
/*
 * HotSpot. libjvm.so exports a table of its own types, fields and offsets for debuggers, so this
 * needs no table for each version. Where versions differ in more than offsets, the fields that the
 * table has tell which way to go.
 */
#ifndef JAVA_H
#define JAVA_H

#include "runtimes/runtime.h"

#define ABSENT	(~0ULL)

#define NEEDED(member, ...)	__u64 member
#define OPTIONAL(member, ...)	__u64 member

/* Each is an offset, the address of a static field, a size or a constant; or ABSENT. */
struct vm {
#include "vm.def"
};

#undef NEEDED
#undef OPTIONAL

/* How an object's reference to another, or to its class, is compressed. */
struct compression {
	bool is_on;
	__u64 base;
	unsigned int shift;
};

struct java {
	struct runtime runtime;
	struct memory *memory;
	struct vm vm;
	unsigned int major, machine;
	struct compression references, classes;
	bool has_compact_headers;
	bool can_read_heap;

	/* These last for one listing, since a class can be unloaded. */
	GHashTable *methods;		/* classes.c */
	GHashTable *fields;		/* heap.c */
	GArray *threads;		/* of struct java_thread */
	GHashTable *threads_by_key;	/* threads.c */
};

struct java_thread {
	__u64 address, stack_base, stack_size;
	pid_t tid;
};

/* vm.c */
bool java_read_vm(struct java *java, const struct library *libjvm);
bool java_flag(struct java *java, const char *name);

/* classes.c */
__u32 java_next_number(struct java *java, __u64 *at);
char *java_symbol(struct java *java, __u64 symbol);
char *java_class_name(struct java *java, __u64 class);
bool java_add_method(struct java *java, __u64 method, long bci, struct source_stack *stack);
__u64 java_bytecodes_of(struct java *java, __u64 method);
__u32 java_offset_of_field(struct java *java, __u64 class, const char *name);

/* heap.c */
__u64 java_class_of(struct java *java, __u64 object);
__u64 java_field(struct java *java, __u64 object, const char *owner, const char *name);
__u64 java_reference(struct java *java, __u64 field);
__u64 java_handle(struct java *java, __u64 handle);
char *java_string(struct java *java, __u64 object);

/* code.c */
__u64 java_blob_at(struct java *java, __u64 pc);
bool java_is_interpreter(struct java *java, __u64 pc);
bool java_add_compiled(struct java *java, __u64 blob, __u64 pc, __u64 sp,
		       struct source_stack *stack);
void java_name_address(struct java *java, __u64 pc, struct source_stack *stack);

/* frames.c */
void java_walk_stack(struct java *java, __u64 thread, struct source_stack *stack);

/* threads.c */
void java_list_threads(struct java *java, struct listener *listener);
pid_t java_tid_of(const struct java *java, __u64 key);
__u64 java_thread_object(struct java *java, __u64 thread);
char *java_name_of_thread(struct java *java, __u64 object);

/* locks.c */
void java_find_lock(struct java *java, __u64 thread, struct thread_account *account);

#define THREAD_CLASS	"java.lang.Thread"

#endif
