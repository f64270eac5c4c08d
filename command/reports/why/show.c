// SPDX-License-Identifier: GPL-2.0
/* A survey as a tree of text, or as a JSON object for each thread. */
#include <sys/stat.h>

#include "formats/format.h"
#include "names/names.h"
#include "config/options.h"
#include "why.h"

/* Past this a chain goes on without more indentation, so that its text grows linearly. */
#define INDENT_MAX	20
#define OTHERS_NAMED	3
#define CALLERS_SHOWN	8
/* The inode of the first pid namespace, from which all processes are seen. */
#define FIRST_PID_NAMESPACE	0xeffffffc

/* A thread yet to be shown. It is a list, and not recursion, since chains have no bound. */
struct step {
	struct waiter *thread;
	size_t nr_alike;
	const struct wait *from;	/* NULL at the top */
	const char *lead;
	unsigned int depth;
	bool is_for_its_process;
};

struct steps {
	struct step *steps;
	size_t count;
};

static void put_thread_json(const char *key, struct thread id)
{
	json_begin_object(key);
	json_put_number("pid", id.pid);
	json_put_number("tid", id.tid);
	json_put_text("comm", id.comm);
}

static struct thread id_of(const struct other *other)
{
	return (other->thread ?: other->process->threads[0])->id;
}

static void put_others_json(const struct wait *wait)
{
	json_begin_array("for");
	for (size_t i = 0; wait && i < wait->nr_others; i++) {
		put_thread_json(NULL, id_of(&wait->others[i]));
		json_end_object();
	}
	if (wait && wait->absent.tid) {
		put_thread_json(NULL, wait->absent);
		json_end_object();
	}
	json_end_array();
}

static bool shows_kernel(const struct waiter *thread)
{
	return is(thread->wait->on, "kernel");
}

static struct stack *callers_of(const struct waiter *thread)
{
	struct stack *stack = thread->event ? thread->event->stack : NULL;

	if (stack)
		stack_name(stack, thread->id.pid);
	return stack;
}

static void put_json(struct waiter *thread)
{
	const struct wait *wait = thread->wait;
	const struct stack *callers = callers_of(thread);
	char *functions = g_strdup(shows_kernel(thread) ? slept_in(thread) : ""), *rest = functions;

	json_begin_line(out);
	json_put_text("type", "wait");
	json_put_number("pid", thread->id.pid);
	json_put_number("tid", thread->id.tid);
	json_put_text("comm", thread->id.comm);
	if (thread->event && thread->event->type == EVENT_CALL) {
		json_begin_object("call");
		put_event_keys(thread->event);
		json_end_object();
	} else {
		json_put_text("call", NULL);
	}
	json_put_text("on", wait->on);
	put_others_json(wait);
	json_put_bool("likely", wait->is_likely);
	json_put_text("remark", wait->remark);
	if (wait->polled) {
		json_begin_array("fds");
		for (size_t i = 0; i < wait->nr_polled; i++) {
			json_begin_object(NULL);
			json_put_text("fd", wait->polled[i].fd);
			put_others_json(wait->polled[i].ends);
			json_end_object();
		}
		json_end_array();
	}
	put_frames_json(callers);
	json_begin_array("slept_in");
	for (const char *name; (name = strsep(&rest, " ")) && *name;)
		json_put_text(NULL, name);
	json_end_array();
	json_end_line();
	free(functions);
}

static void put_polled(const struct wait *wait, int indent)
{
	for (const struct polled *each = wait->polled;
	     each && each < wait->polled + wait->nr_polled; each++) {
		size_t count = each->ends ? each->ends->nr_others : 0;

		fprintf(out, "%*spolls %s", indent, "", each->fd);
		for (size_t i = 0; i < MIN(count, OTHERS_NAMED); i++)
			fprintf(out, "%s%s/%d",
				i		      ? ", " :
				each->ends->is_likely ? ", likely yet to be accepted by " :
							", with the other end in ",
				id_of(&each->ends->others[i]).comm,
				id_of(&each->ends->others[i]).tid);
		if (count > OTHERS_NAMED)
			fprintf(out, " and %zu more", count - OTHERS_NAMED);
		if (!count && each->ends && each->ends->remark)
			fprintf(out, ": %s", each->ends->remark);
		fputc('\n', out);
	}
}

static void put_head(const struct step *step)
{
	const struct waiter *thread = step->thread, *main_thread = thread->process->threads[0];

	if (step->depth)
		fprintf(out, "%*s└ %s%s ", 2 * (int)MIN(step->depth - 1, INDENT_MAX), "",
			step->from && step->from->is_likely ? "likely " : "", step->lead);
	if (step->is_for_its_process && thread != main_thread)
		fprintf(out, "%s/%d, with ", main_thread->id.comm, main_thread->id.tid);
	if (step->nr_alike > 1)
		fprintf(out, "%zu threads like ", step->nr_alike);
	fprintf(out, "%s%s/%d%s", paint(BOLD), thread->id.comm, thread->id.tid, paint(PLAIN));
}

/* The first argument, and others that name a file. All of a short call. */
static void put_brief_call(const struct event *event)
{
	yajl_val args = json_at(event->json, "args");
	size_t count = YAJL_IS_OBJECT(args) ? args->u.object.len : 0, shown = 0;

	fprintf(out, "%s(", event->name);
	for (size_t i = 0; i < count; i++) {
		const char *value = YAJL_GET_STRING(args->u.object.values[i]) ?: "?";

		if (!i || count <= 2 || *value == '"' || is(args->u.object.keys[i], "cmd"))
			fprintf(out, "%s%s: %s", shown++ ? ", " : "", args->u.object.keys[i],
				*value == '[' ? "[...]" : value);
	}
	fputs(shown < count ? ", ...)" : ")", out);
}

/* It leaves out what tells nothing of the program: a library's nameless or inlined functions. */
static void put_brief_callers(const struct stack *stack)
{
	const struct frame *frames;
	size_t count = shown_frames(stack, &frames), shown = 0, i;

	for (i = 0; i < count && shown < CALLERS_SHOWN; i++) {
		const char *name = frames[i].function ?: frames[i].symbol;

		if (is_runtime_frame(&frames[i]) && (!name || frames[i].is_inlined) &&
		    (shown || i + 1 < count))
			continue;
		fputs(shown++ ? " < " : "", out);
		put_frame_text(out, &frames[i]);
		if (is(name, "main") || after(name, "__libc_start_main"))
			return;
	}
	fputs(i < count ? " < ..." : stack->is_cut ? " < ?" : "", out);
}

static void put_text(const struct step *step)
{
	struct waiter *thread = step->thread;
	const struct stack *callers = callers_of(thread);
	int indent = 2 * (int)MIN(step->depth, INDENT_MAX) + 2;

	put_head(step);
	if (thread->event && thread->event->type == EVENT_CALL) {
		fputc(' ', out);
		if (options.wants_names)
			put_call_text(out, thread->event);
		else
			put_brief_call(thread->event);
	}
	if (shows_kernel(thread) && *slept_in(thread)) {
		fputs(" in ", out);
		for (const char *at = slept_in(thread); *at; at++)
			fputs(*at == ' ' ? " < " : (const char[]){ *at, '\0' }, out);
	}
	if (thread->wait->remark)
		fprintf(out, "; %s%s%s", paint(YELLOW), thread->wait->remark, paint(PLAIN));
	if (thread->expects_timer)
		fputs("; the signal of its own timer can end this", out);
	fputc('\n', out);
	if (callers && display.depth) {
		char *all = options.wants_names ? callers_text(callers) : NULL;

		fprintf(out, "%*s%sat %s", indent, "", paint(CYAN), all ?: "");
		if (!all)
			put_brief_callers(callers);
		fprintf(out, "%s\n", paint(PLAIN));
		free(all);
	}
	put_polled(thread->wait, indent);
}

/* Threads are alike if only the numbers in their calls differ. */
static char *likeness_of(const struct waiter *thread)
{
	const struct wait *wait = thread->wait;
	const struct stack *callers = callers_of(thread);
	const void *target = wait->nr_others == 1 && wait->others->thread ?
			     (const void *)wait->others->thread :
			     wait->nr_others || wait->polled ? wait : NULL;

	return g_strdup_printf("%s %s %p %p %llx %s %s", wait->on,
			 thread->event ? thread->event->name : "", callers, target,
			 wait->shows_siblings || wait->lock ? event_register(thread->event, 0) : 0,
			 wait->remark ?: "", shows_kernel(thread) ? thread->slept_in : "");
}

/* Adds those of its threads that have not been shown, or if there is none, its first. */
static void add_threads(struct steps *steps, struct process *process, struct step model)
{
	struct map groups = {};
	size_t first = steps->count;

	for (size_t i = 0; i < process->nr_threads && !process->is_shown; i++) {
		struct waiter *thread = process->threads[i];
		char *likeness = thread->is_shown ? NULL : likeness_of(thread);
		size_t *at;

		if (!likeness)
			continue;
		at = map_find_or_make(&groups, TEXT_KEY(likeness), sizeof(*at));
		if (*at && !display.is_json) {
			steps->steps[*at - 1].nr_alike++;
			thread->is_shown = true;
		} else {
			model.thread = thread;
			append(steps->steps, steps->count) = model;
			*at = steps->count;
		}
		free(likeness);
	}
	process->is_shown = true;
	map_clear(&groups, free);
	model.thread = process->threads[0];
	if (steps->count == first && model.from)
		append(steps->steps, steps->count) = model;
}

/* In reverse, since the last is taken first. */
static void reverse_from(struct steps *steps, size_t first)
{
	for (size_t i = first, j = steps->count; i + 1 < j; i++, j--) {
		struct step step = steps->steps[i];

		steps->steps[i] = steps->steps[j - 1];
		steps->steps[j - 1] = step;
	}
}

static void add_followers(struct steps *steps, const struct step *step)
{
	struct wait *wait = step->thread->wait;
	struct step model = { NULL, 1, wait, wait->lead, .depth = step->depth + 1 };
	size_t first = steps->count;

	for (size_t i = 0; i < (wait->is_shown ? MIN(wait->nr_others, 1) : wait->nr_others); i++) {
		model.thread = wait->others[i].thread;
		model.is_for_its_process = !model.thread;
		if (model.thread)
			append(steps->steps, steps->count) = model;
		else
			add_threads(steps, wait->others[i].process, model);
	}
	wait->is_shown = true;
	if (wait->shows_siblings)
		add_threads(steps, step->thread->process,
			    (struct step){ NULL, 1, NULL, "beside", .depth = model.depth });
	reverse_from(steps, first);
}

static bool is_worth_repeating(const struct step *step)
{
	return step->from &&
	       (!step->is_for_its_process || step->thread == step->thread->process->threads[0]);
}

static void show_steps(struct steps *steps)
{
	reverse_from(steps, 0);
	while (steps->count) {
		const struct step step = steps->steps[--steps->count];

		if (!step.thread->is_shown) {
			step.thread->is_shown = true;
			if (display.is_json)
				put_json(step.thread);
			else
				put_text(&step);
			add_followers(steps, &step);
		} else if (!display.is_json && (step.nr_alike > 1 || is_worth_repeating(&step))) {
			put_head(&step);
			fputs(", shown above\n", out);
		}
	}
	free(steps->steps);
}

void show_process(struct process *process)
{
	struct steps steps = {};

	add_threads(&steps, process, (struct step){ .nr_alike = 1 });
	show_steps(&steps);
}

void show_thread(struct waiter *thread)
{
	struct steps steps = {};

	append(steps.steps, steps.count) = (struct step){ .thread = thread, .nr_alike = 1 };
	show_steps(&steps);
}

static bool may_miss_fds(struct survey *survey)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) || namespace.st_ino != FIRST_PID_NAMESPACE ||
	       has_fds_in_flight(&survey->fds);
}

void show_cycle(struct survey *survey, const struct waiter *first)
{
	const struct waiter *thread = first;
	bool is_likely = false;

	do {
		is_likely |= thread->wait->is_likely || thread->wait->may_end_unseen ||
			     uses_io_uring(&survey->fds, thread->process->pid) ||
			     (thread->wait->is_by_fds && may_miss_fds(survey));
		thread = thread->next;
	} while (thread != first);
	if (display.is_json) {
		json_begin_line(out);
		json_put_text("type", "deadlock");
		json_put_bool("likely", is_likely);
		json_begin_array("cycle");
	} else {
		fprintf(out, "%sDEADLOCK%s: ", paint(RED), is_likely ? " (likely)" : "");
	}
	do {
		if (display.is_json) {
			put_thread_json(NULL, thread->id);
			json_put_text("lock", thread->wait->lock);
			json_end_object();
		} else {
			fprintf(out, "%s/%d -> %s -> ", thread->id.comm, thread->id.tid,
				thread->wait->lock);
		}
		thread = thread->next;
	} while (thread != first);
	if (display.is_json) {
		json_end_array();
		json_end_line();
	} else {
		fprintf(out, "%s/%d%s\n", first->id.comm, first->id.tid, paint(PLAIN));
	}
}
