// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks of asyncio. Each version lists them in another way, but in all of them the garbage
 * collector has a list of every container. So this looks for tasks there.
 */
#include "python.h"

/* The collector's state has the heads of its lists within this many bytes. */
#define COLLECTOR_SIZE		176
/* The links of such a list come just before each object. Their low bits are flags. */
#define LINKS_SIZE		(2 * WORD)
#define OBJECTS_MAX		4000000
#define TASK_WORDS		24
#define TYPE_BASE		256
#define BASES_MAX		8
#define LONG_DIGITS		24
#define UNSTEADY_HEAP		"tasks may be missing, since its heap is changing or too large"

struct search {
	struct python *python;
	struct listener *listener;
	GHashTable *task_types;		/* for each type that was seen, whether it is a task's */
};

static bool derives_from_task(struct memory *memory, __u64 type)
{
	for (int i = 0; type && i < BASES_MAX; i++, type = word_at(memory, type + TYPE_BASE))
		if (is_string_at(memory, word_at(memory, type + TYPE_NAME), "_asyncio.Task"))
			return true;
	return false;
}

static bool is_task(struct search *search, __u64 object)
{
	struct memory *memory = search->python->memory;
	__u64 type = word_at(memory, object + OBJECT_TYPE);
	void *verdict;

	if (g_hash_table_lookup_extended(search->task_types, GSIZE_TO_POINTER(type), NULL,
					 &verdict))
		return verdict;
	verdict = GINT_TO_POINTER(derives_from_task(memory, type));
	g_hash_table_insert(search->task_types, GSIZE_TO_POINTER(type), verdict);
	return verdict;
}

static bool is_coroutine(const struct python *python, __u64 object)
{
	return word_at(python->memory, object + OBJECT_TYPE) == python->coroutine_type;
}

/* Returns 0 if the coroutine has finished. From 3.11, a state above 0 says so. */
static __u64 frame_of(const struct python *python, __u64 coroutine)
{
	const struct python_layout *layout = &python->layout;

	if (!layout->coroutine.state)
		return word_at(python->memory, coroutine + layout->coroutine.frame);
	return (__s8)byte_at(python->memory, coroutine + layout->coroutine.state) > 0 ?
	       0 : coroutine + layout->coroutine.frame;
}

/* Returns what a suspended frame awaits, which is the last of its values. */
static __u64 awaited_by(const struct python *python, __u64 frame)
{
	const struct python_layout *layout = &python->layout;
	struct memory *memory = python->memory;
	__u64 top = frame + layout->frame.top_value;

	if (layout->minor == 9 || layout->minor >= 14)
		top = word_at(memory, top);
	else if (layout->minor == 10)
		top = word_at(memory, frame + layout->frame.first_value) +
		      int_at(memory, top) * WORD;
	else
		top = frame + layout->frame.values + int_at(memory, top) * WORD;
	return reference_at(memory, top - WORD);
}

static void read_awaits(struct python *python, __u64 coroutine, struct source_stack *stack)
{
	__u64 frames[SOURCE_FRAMES_MAX];
	size_t count = 0;

	while (count < SOURCE_FRAMES_MAX && is_coroutine(python, coroutine) &&
	       frame_of(python, coroutine)) {
		frames[count] = frame_of(python, coroutine);
		coroutine = awaited_by(python, frames[count++]);
	}
	/*
	 * The frames that are missing from too long a chain are the innermost, so it is of no use.
	 */
	stack->is_cut = count == SOURCE_FRAMES_MAX;
	while (count-- && python_add_frame(python, frames[count], stack))
		;
}

/* From 3.12, a task that was given no name has only its number. */
static char *name_in(const struct python *python, __u64 object)
{
	struct memory *memory = python->memory;

	if (python_has_type(memory, object, "int"))
		return g_strdup_printf("Task-%d", int_at(memory, object + LONG_DIGITS));
	return python_has_type(memory, object, "str") ?
	       python_string(memory, &python->layout, object) : NULL;
}

/* A task's struct is in no header. Its coroutine is known by its type, and its name follows. */
static void read_task(struct python *python, __u64 object, struct task_account *task)
{
	struct memory *memory = python->memory;
	__u64 member = object + OBJECT_LENGTH, end = member + TASK_WORDS * WORD;

	*task = (struct task_account){ .state = "pending", .wait = "future" };
	while (member < end && !is_coroutine(python, word_at(memory, member)))
		member += WORD;
	/* Its coroutine is not Python's own, but Cython's, say. */
	task->stack.is_cut = member == end;
	if (member == end)
		return;
	read_awaits(python, word_at(memory, member), &task->stack);
	task->name = keep_string(python->runtime.target,
				 name_in(python, word_at(memory, member + WORD)));
}

static void take_task(struct search *search, __u64 object)
{
	struct task_account task, again;

	read_task(search->python, object, &task);
	if (!task.stack.count && !task.stack.is_cut)
		return;
	forget_memory(search->python->memory);
	read_task(search->python, object, &again);
	if (!are_same_stacks(&task.stack, &again.stack))
		task.stack = (struct source_stack){ .is_cut = true };
	search->listener->take_task(search->listener, &task);
}

static bool is_linked(struct memory *memory, __u64 links)
{
	__u64 next = reference_at(memory, links);

	return next && reference_at(memory, next + WORD) == links;
}

/* Returns false if the list has changed under us, or is too long. */
static bool search_list(struct search *search, __u64 head)
{
	struct memory *memory = search->python->memory;
	__u64 links = reference_at(memory, head);

	for (int i = 0; links != head; i++, links = reference_at(memory, links)) {
		if (i == OBJECTS_MAX || !is_linked(memory, links))
			return false;
		if (is_task(search, links + LINKS_SIZE))
			take_task(search, links + LINKS_SIZE);
	}
	return true;
}

void python_list_tasks(struct runtime *runtime, struct listener *listener)
{
	struct python *python = (struct python *)runtime;
	struct search search = { python, listener, NULL };

	if (!python->runs_asyncio)
		return;
	search.task_types = g_hash_table_new(NULL, NULL);
	for_each_interpreter(interpreter, python) {
		__u64 collector = interpreter + python->layout.threads.collector;

		for (__u64 head = collector; head < collector + COLLECTOR_SIZE; head += WORD)
			if (is_linked(python->memory, head) && !search_list(&search, head))
				listener->lack = UNSTEADY_HEAP;
	}
	g_hash_table_unref(search.task_types);
}
