// SPDX-License-Identifier: GPL-2.0
/* The code cache: which blob holds an address, and which methods were compiled into it. */
#include "java.h"

#define HEAPS_MAX		8
#define FREE_SEGMENT		0xff
#define HOPS_MAX		65536
#define SCOPES_MAX		SOURCE_FRAMES_MAX

/* A PcDesc, which gives the innermost scope at one place in a compiled method. */
struct place {
	__s32 offset, scope, objects, flags;
};

/* Where a compiled method keeps its debug information, which moved in 23 and again in 25. */
struct debug_info {
	__u64 code, places, places_end, scopes, methods;
};

/* A byte for each segment of a heap says how far back to look for the start of its block. */
static __u64 blob_in_heap(struct java *java, __u64 heap, __u64 pc)
{
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	__u64 low = word_at(memory, heap + vm->heap_memory + vm->space_low), segment, block;
	__u64 map = word_at(memory, heap + vm->heap_map + vm->space_low);
	int shift = int_at(memory, heap + vm->heap_shift) & 31;
	__u8 hop;

	if (pc < low || pc >= word_at(memory, heap + vm->heap_memory + vm->space_high))
		return 0;
	segment = (pc - low) >> shift;
	for (int i = 0; (hop = byte_at(memory, map + segment)); i++, segment -= hop)
		if (hop == FREE_SEGMENT || i == HOPS_MAX)
			return 0;
	block = low + (segment << shift);
	return byte_at(memory, block + vm->block_is_used) ? block + vm->block_size : 0;
}

/* Returns the CodeBlob that holds @pc, or 0. */
__u64 java_blob_at(struct java *java, __u64 pc)
{
	struct memory *memory = java->memory;
	__u64 list = word_at(memory, java->vm.heaps), blob = 0;
	__u64 heaps = word_at(memory, list + java->vm.growable_data);
	int count = int_at(memory, list + java->vm.growable_length);

	for (int i = 0; i < MIN(count, HEAPS_MAX) && !blob; i++)
		blob = blob_in_heap(java, word_at(memory, heaps + i * WORD), pc);
	return blob;
}

bool java_is_interpreter(struct java *java, __u64 pc)
{
	__u64 queue = word_at(java->memory, java->vm.interpreter);

	return pc - word_at(java->memory, queue + java->vm.queue_start) <
	       (__u32)int_at(java->memory, queue + java->vm.queue_size);
}

static struct debug_info debug_info_of(struct java *java, __u64 blob)
{
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	struct debug_info info;
	__u64 data;

	if (vm->immutable_data == ABSENT)
		return (struct debug_info){
			.code = word_at(memory, blob + vm->code_begin),
			.places = blob + int_at(memory, blob + vm->places_offset),
			.places_end = blob + int_at(memory, blob + vm->dependencies_offset),
			.scopes = word_at(memory, blob + vm->scopes_begin),
			.methods = blob + int_at(memory, blob + vm->metadata_offset),
		};
	data = word_at(memory, blob + vm->immutable_data);
	info.code = blob + int_at(memory, blob + vm->code_offset);
	info.places = data + int_at(memory, blob + vm->places_offset);
	info.scopes = data + int_at(memory, blob + vm->scopes_offset);
	info.places_end = info.scopes;
	if (vm->mutable_data == ABSENT)
		info.methods = blob + int_at(memory, blob + vm->data_offset) +
			       short_at(memory, blob + vm->metadata_offset);
	else
		info.methods = word_at(memory, blob + vm->mutable_data) +
			       int_at(memory, blob + vm->relocation_size);
	return info;
}

/* Returns the scope of the place at exactly @pc, or 0. The places are sorted by their offsets. */
static __s32 scope_at(struct java *java, const struct debug_info *info, __u64 pc)
{
	__u64 low = 0, high = (info->places_end - info->places) / sizeof(struct place);
	__s64 offset = (__s64)(pc - info->code);
	struct place place;

	while (low < high) {
		__u64 middle = low + (high - low) / 2;

		if (!read_bytes(java->memory, info->places + middle * sizeof(place), &place,
				sizeof(place)))
			break;
		if (place.offset == offset)
			return place.scope;
		if (place.offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return 0;
}

/* A scope begins with the one that it is inlined into, its method's index, and its bci plus 1. */
static bool add_scopes(struct java *java, const struct debug_info *info, __u32 scope,
		       struct source_stack *stack)
{
	for (int i = 0; scope && i < SCOPES_MAX; i++) {
		__u64 at = info->scopes + scope, method;

		scope = java_next_number(java, &at);
		method = word_at(java->memory,
				 info->methods + (java_next_number(java, &at) - 1) * WORD);
		if (!java_add_method(java, method, (long)java_next_number(java, &at) - 1, stack))
			return false;
	}
	return !scope;
}

/* When a method is deoptimised, its frames return to a handler, and keep their real pc. */
static __u64 original_pc(struct java *java, __u64 blob, __u64 pc, __u64 sp)
{
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	const __u64 handlers[] = { vm->deopt_handler, vm->deopt_handle_handler };

	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (pc == (vm->immutable_data == ABSENT ?
				   word_at(memory, blob + handlers[i]) :
				   blob + int_at(memory, blob + handlers[i])))
			return word_at(memory, sp + int_at(memory, blob + vm->original_pc_offset));
	return pc;
}

static bool is_named(struct java *java, __u64 blob, const char *name)
{
	return is_string_at(java->memory, word_at(java->memory, blob + java->vm.blob_name), name);
}

static bool add_own_method(struct java *java, __u64 blob, struct source_stack *stack)
{
	return java_add_method(java, word_at(java->memory, blob + java->vm.compiled_method), 0,
			       stack);
}

/*
 * Adds the methods of a frame at @sp that will return to @pc in @blob. A stub has none. Returns
 * false if the stack has to end there.
 */
bool java_add_compiled(struct java *java, __u64 blob, __u64 pc, __u64 sp,
		       struct source_stack *stack)
{
	struct debug_info info;
	__s32 scope;

	if (is_named(java, blob, "native nmethod"))
		return add_own_method(java, blob, stack);
	if (!is_named(java, blob, "nmethod"))
		return true;
	info = debug_info_of(java, blob);
	scope = scope_at(java, &info, original_pc(java, blob, pc, sp));
	return scope && add_scopes(java, &info, scope, stack);
}

/*
 * Names any address in the code cache. Only calls and safepoints have a scope. Elsewhere, all that
 * is certain is the method that was compiled, and not its line or what was inlined there.
 */
void java_name_address(struct java *java, __u64 pc, struct source_stack *stack)
{
	__u64 blob = java_blob_at(java, pc);
	struct debug_info info;
	char *name;

	if (!blob)
		return;
	if (!is_named(java, blob, "nmethod") && !is_named(java, blob, "native nmethod")) {
		name = c_string_at(java->memory, word_at(java->memory, blob + java->vm.blob_name),
				   SOURCE_NAME_MAX);
		add_source_frame(stack, (struct source_frame){
			.function = keep_string(java->runtime.target, name),
		});
		return;
	}
	info = debug_info_of(java, blob);
	if (is_named(java, blob, "nmethod") && scope_at(java, &info, pc))
		add_scopes(java, &info, scope_at(java, &info, pc), stack);
	else if (add_own_method(java, blob, stack) && stack->count)
		stack->frames[0].line = 0;
}
