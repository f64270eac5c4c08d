// SPDX-License-Identifier: GPL-2.0
/* Recognises HotSpot, and finds out how it lays out its heap. */
#include "java.h"

#define OLDEST	17
#define NEWEST	25

static struct compression compression_at(struct java *java, const char *flag, __u64 base,
					 __u64 shift)
{
	return (struct compression){
		java_flag(java, flag),
		word_at(java->memory, base),
		int_at(java->memory, shift) & 31,
	};
}

static void read_flags(struct java *java)
{
	const struct vm *vm = &java->vm;

	java->references = compression_at(java, "UseCompressedOops", vm->oop_base, vm->oop_shift);
	java->classes = compression_at(java, "UseCompressedClassPointers", vm->class_base,
				       vm->class_shift);
	java->has_compact_headers = java_flag(java, "UseCompactObjectHeaders");
	/* ZGC mends a reference to a moved object only when the program next loads it. */
	java->can_read_heap = !java_flag(java, "UseZGC");
}

static bool has_started(struct java *java)
{
	return int_at(java->memory, word_at(java->memory, java->vm.thread_list) +
				    java->vm.list_length);
}

static struct runtime *recognise(struct target *target)
{
	struct java java = { .runtime.target = target, .memory = target->memory };
	struct library libjvm;
	bool is_complete;

	if (!open_library(target, mapping_named(target, "libjvm.so"), &libjvm))
		return NULL;
	is_complete = java_read_vm(&java, &libjvm);
	java.machine = libjvm.machine;
	java.major = java.vm.major == ABSENT ? 0 : int_at(java.memory, java.vm.major);
	/*
	 * The table is filled in when the library is loaded, and the flags before any thread runs.
	 */
	if (exported(&libjvm, "gHotSpotVMStructs") &&
	    (!java.major || (is_complete && !has_started(&java))))
		return NULL;
	java.runtime.version = keep_string(target, java.major ?
					   g_strdup_printf("HotSpot %u", java.major) :
					   g_strdup("a JVM other than HotSpot"));
	java.runtime.is_known = is_complete && java.major >= OLDEST && java.major <= NEWEST;
	if (java.runtime.is_known)
		read_flags(&java);
	return g_memdup2(&java, sizeof(java));
}

static void destroy(struct runtime *runtime)
{
	g_free(runtime);
}

static struct java *begin_listing(struct runtime *runtime)
{
	struct java *java = (struct java *)runtime;

	java->methods = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	java->fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return java;
}

static void end_listing(struct java *java)
{
	g_hash_table_unref(java->methods);
	g_hash_table_unref(java->fields);
}

static void list_threads(struct runtime *runtime, struct listener *listener)
{
	struct java *java = begin_listing(runtime);

	if (!java->can_read_heap)
		listener->lack =
			"with ZGC, java.util.concurrent locks and long names cannot be read";
	java_list_threads(java, listener);
	end_listing(java);
}

static void name_address(struct runtime *runtime, __u64 address, struct source_stack *stack)
{
	struct java *java = begin_listing(runtime);

	java_name_address(java, address, stack);
	end_listing(java);
}

const struct runtime_type java_runtime = {
	.language = SYSBEAUTY_JAVA,
	.recognise = recognise,
	.destroy = destroy,
	.list_threads = list_threads,
	.name_address = name_address,
};
