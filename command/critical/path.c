// SPDX-License-Identifier: GPL-2.0
#include "names/names.h"
#include "path.h"
#include "tracks.h"

static guint hash_thread(const void *thread)
{
	return ((const struct thread *)thread)->tid;
}

static gboolean are_same_thread(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return a->tid == b->tid && a->pid == b->pid && is(a->comm, b->comm);
}

static guint hash_hop(const void *key)
{
	const struct hop *hop = key;

	return g_direct_hash(hop->parent) + g_direct_hash(hop->thread) + g_direct_hash(hop->stack);
}

static gboolean are_same_hop(const void *left, const void *right)
{
	const struct hop *a = left, *b = right;

	return a->parent == b->parent && a->thread == b->thread && a->on == b->on &&
	       a->what == b->what && a->stack == b->stack && a->is_to_creator == b->is_to_creator;
}

static void free_hop(void *pointer)
{
	struct hop *hop = pointer;

	text_unref(hop->what);
	stack_unref(hop->stack);
	g_free(hop);
}

static void clear_step(void *pointer)
{
	struct step *step = pointer;

	text_unref(step->what);
	stack_unref(step->stack);
}

/* Returns the path's own copy, of which there is one for each thread. */
static const struct thread *own_thread(struct path *path, const struct thread *thread)
{
	struct thread *own = g_hash_table_lookup(path->threads, thread);

	if (!own) {
		own = g_memdup2(thread, sizeof(*thread));
		g_hash_table_add(path->threads, own);
	}
	return own;
}

/* Returns the path's own copy of a hop, of which there is one for all that are alike. */
const struct hop *path_hop(struct path *path, const struct hop *like)
{
	struct hop key = *like, *hop;

	key.thread = own_thread(path, like->thread);
	key.depth = like->parent ? like->parent->depth + 1 : 0;
	hop = g_hash_table_lookup(path->hops, &key);
	if (!hop) {
		text_ref(key.what);
		stack_ref(key.stack);
		hop = g_memdup2(&key, sizeof(key));
		g_hash_table_add(path->hops, hop);
	}
	return hop;
}

struct path *path_create(enum path_kind kind, const struct thread *subject, __u64 start, __u64 end)
{
	struct path *path = g_new(struct path, 1);

	*path = (struct path){
		.kind = kind, .start = start, .end = end,
		.steps = g_array_new(false, false, sizeof(struct step)),
		.hops = g_hash_table_new_full(hash_hop, are_same_hop, free_hop, NULL),
		.threads = g_hash_table_new_full(hash_thread, are_same_thread, g_free, NULL),
	};
	g_array_set_clear_func(path->steps, clear_step);
	path->root = path_hop(path, &(struct hop){ .thread = subject });
	return path;
}

void path_destroy(struct path *path)
{
	g_array_unref(path->steps);
	g_hash_table_unref(path->hops);
	g_hash_table_unref(path->threads);
	g_free(path->what);
	g_free(path);
}

/* Callers are known only at a sample, which stands for the running time that follows it too. */
static bool can_merge(const struct step *earlier, const struct step *later)
{
	if (earlier->hop != later->hop || earlier->thread != later->thread ||
	    earlier->on != later->on || earlier->what != later->what ||
	    earlier->is_likely != later->is_likely)
		return false;
	if (earlier->stack == later->stack)
		return true;
	return earlier->on == ON_RUNNING &&
	       (!earlier->stack || !later->stack ||
		is(stack_functions(earlier->stack), stack_functions(later->stack)));
}

/* Adds a copy of a step that ends where the last one that was added begins. */
void path_prepend(struct path *path, const struct step *like)
{
	struct step step = *like, *later;

	if (step.start == step.end)
		return;
	step.thread = own_thread(path, like->thread);
	later = path->steps->len ? &g_array_index(path->steps, struct step, path->steps->len - 1) :
				   NULL;
	g_assert(step.start < step.end && step.end == (later ? later->start : path->end));
	if (later && can_merge(&step, later)) {
		later->start = step.start;
		later->stack = later->stack ?: stack_ref(step.stack);
		return;
	}
	text_ref(step.what);
	stack_ref(step.stack);
	g_array_append_val(path->steps, step);
}

static int by_start(const void *left, const void *right)
{
	return order_of(((const struct step *)left)->start, ((const struct step *)right)->start);
}

/* Puts the steps in order, and looks up the names that were not to be had earlier. */
void path_complete(struct path *path)
{
	const struct step *step;
	const struct hop *hop;

	g_array_sort(path->steps, by_start);
	for_each_element(step, path->steps)
		stack_name_at_last(step->stack);
	for_each_value(hop, path->hops)
		stack_name_at_last(hop->stack);
}

/* @time has to lie within the path, which has to be complete. */
const struct step *step_at(const struct path *path, __u64 time)
{
	size_t count = count_before(path->steps, offsetof(struct step, start), time + 1);

	return &g_array_index(path->steps, struct step, count - 1);
}
