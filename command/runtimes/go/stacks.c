// SPDX-License-Identifier: GPL-2.0
/* Walks a goroutine's stack as the runtime does, by the size that the table gives each frame. */
#include "go.h"

#define STEPS_MAX	(2 * SOURCE_FRAMES_MAX)
#define INLINED_MAX	16
#define SITES_MAX	65536

/* All that follows from one address in the code. */
struct site {
	long frame_size;	/* -1 if the address is in no function */
	bool is_outermost;
	bool is_injected;	/* its caller was interrupted, and so has made no call */
	unsigned int count;
	struct source_frame frames[INLINED_MAX];
};

struct inlined_call {
	__u8 id;
	__u32 name, offset;	/* of the call in the function that it is inlined into */
};

static struct inlined_call inlined_call_at(const struct go *go, __u64 entry, long index)
{
	__u64 tree = go->function_data + go_inlined_tree(&go->table, entry);
	__u32 words[5];

	if (go->table.is_before_1_20) {
		read_bytes(go->memory, tree + index * sizeof(words), words, sizeof(words));
		return (struct inlined_call){ (__u8)(words[0] >> 16), words[3], words[4] };
	}
	read_bytes(go->memory, tree + index * 4 * sizeof(*words), words, 4 * sizeof(*words));
	return (struct inlined_call){ (__u8)words[0], words[1], words[2] };
}

/* Frees @name. Like Go's own tracebacks, this leaves out the compiler's wrappers. */
static void add_function(struct go *go, struct site *site, char *name, __u8 id,
			 struct go_place place)
{
	struct target *target = go->runtime.target;
	const char *function = keep_string(target, name);

	if (id != go->version->wrapper_id)
		site->frames[site->count++] = (struct source_frame){
			.function = function,
			.file = keep_string(target, go_file_of(&go->table, place)),
			.line = go_line_of(&go->table, place),
		};
}

static struct site *read_site(struct go *go, __u64 address)
{
	struct site *site = g_new0(struct site, 1);
	struct go_place place;
	char *name;
	long index;

	site->frame_size = -1;
	if (!go_find_place(&go->table, address, &place))
		return site;
	site->frame_size = go_frame_size(&go->table, place);
	for (int i = 1; i < INLINED_MAX && (index = go_inlined_index(&go->table, place)) >= 0;
	     i++) {
		const struct inlined_call call = inlined_call_at(go, place.entry, index);

		add_function(go, site, go_name_at(&go->table, call.name), call.id, place);
		place.offset = call.offset;
	}
	name = go_function_name(&go->table, place.entry);
	site->is_outermost = is(name, "runtime.goexit");
	site->is_injected = is(name, "runtime.asyncPreempt") || is(name, "runtime.sigpanic");
	add_function(go, site, name, go_function_id(&go->table, place.entry), place);
	return site;
}

static const struct site *site_at(struct go *go, __u64 address)
{
	struct site *site = g_hash_table_lookup(go->sites, GSIZE_TO_POINTER(address));

	if (site)
		return site;
	if (g_hash_table_size(go->sites) >= SITES_MAX)
		g_hash_table_remove_all(go->sites);
	site = read_site(go, address);
	g_hash_table_insert(go->sites, GSIZE_TO_POINTER(address), site);
	return site;
}

/* On x86-64 a call pushes the return address. On arm64 a frame has it at its bottom. */
static void step_out(const struct go *go, const struct site *site, struct go_registers *at)
{
	if (go->table.quantum == 1) {
		at->sp += site->frame_size + WORD;
		at->pc = word_at(go->memory, at->sp - WORD);
	} else {
		at->pc = site->frame_size ? word_at(go->memory, at->sp) : at->link;
		at->sp += site->frame_size;
	}
	at->link = 0;
}

void go_walk_stack(struct go *go, struct go_registers at, struct source_stack *stack)
{
	struct go_place first;
	/* A goroutine that has not begun stands at its function's first instruction. */
	bool is_return = !go_find_place(&go->table, at.pc, &first) || first.offset;

	for (int i = 0; i < STEPS_MAX && at.sp <= at.stack_high; i++) {
		const struct site *site = site_at(go, at.pc - is_return);

		if (site->is_outermost)
			return;
		if (site->frame_size < 0)
			break;
		for (size_t j = 0; j < site->count; j++)
			if (!add_source_frame(stack, site->frames[j]))
				return;
		is_return = !site->is_injected;
		step_out(go, site, &at);
	}
	stack->is_cut = true;
}
