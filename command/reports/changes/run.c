// SPDX-License-Identifier: GPL-2.0
/* One run as a set of observations, and which of them each event leads to. */
#include "changes.h"
#include "config/settings.h"
#include "config/words.h"
#include "model/states.h"

static guint hash_observation(const void *observation)
{
	const struct observation *seen = observation;

	return (g_direct_hash(seen->action) * 31 + g_direct_hash(seen->name)) * 31 +
	       g_direct_hash(seen->outcome);
}

static gboolean are_same_observation(const void *left, const void *right)
{
	const struct observation *a = left, *b = right;

	return a->topic == b->topic && a->action == b->action && a->name == b->name &&
	       a->outcome == b->outcome;
}

void run_init(struct run *run, GStringChunk *pool)
{
	*run = (struct run){
		.pool = pool,
		.observations = g_ptr_array_new_with_free_func(g_free),
		.observed = g_hash_table_new(hash_observation, are_same_observation),
		.spendings = g_hash_table_new_full(hash_spending, are_same_spending, g_free, NULL),
		.listings = g_hash_table_new(NULL, NULL),
		.written = g_hash_table_new(NULL, NULL),
		.loaded = g_hash_table_new(NULL, NULL),
		.build_ids = g_hash_table_new(NULL, NULL),
		.created = g_hash_table_new(g_str_hash, g_str_equal),
		.ids = g_hash_table_new(NULL, NULL),
		.threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.connecting = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
		.stacks = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)stack_unref, NULL),
	};
}

/* @header may be NULL. With @is_filtered, the run will not be given all the calls of a thread. */
void run_begin(struct run *run, const char *file, const struct header *header, bool is_filtered)
{
	g_autoptr(GString) filters = g_string_new(NULL);
	g_autofree char *shown = escaped(file, IN_STRING);

	for (struct strings rest = header ? header->filters : (struct strings){}; rest.size;) {
		const char *name = next_string(&rest), *value = next_string(&rest);

		if (is_among(name, CALL_FILTERS " min_duration_us") && !is_among(value, "all 0"))
			g_string_append_printf(filters, "%s%s=%s", filters->len ? " " : "", name,
					       value);
	}
	run->file = intern(run, shown);
	run->filters = intern(run, filters->str);
	run->kernel = header && header->kernel ? intern(run, header->kernel) : NULL;
	run->has_all_calls = header && !filters->len && !is_filtered;
}

void run_end(struct run *run, struct losses losses)
{
	run->losses = losses;
	end_connections(run);
	g_hash_table_remove_all(run->threads);
	g_hash_table_remove_all(run->stacks);
}

void run_release(struct run *run)
{
	void *tables[] = {
		run->observed, run->spendings, run->listings, run->written, run->loaded,
		run->build_ids, run->created, run->ids, run->threads, run->connecting, run->stacks,
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		g_hash_table_unref(tables[i]);
	g_ptr_array_unref(run->observations);
}

struct thread_state *state_of_thread(struct run *run, const struct thread *thread)
{
	void *tid = GINT_TO_POINTER(thread->tid);
	struct thread_state *state = g_hash_table_lookup(run->threads, tid);

	if (!state) {
		state = g_new0(struct thread_state, 1);
		g_hash_table_insert(run->threads, tid, state);
		add_to_set(run->ids, tid);
		add_to_set(run->ids, GINT_TO_POINTER(thread->pid));
	}
	if (!state->name || !is(state->comm, thread->comm)) {
		g_autofree char *bytes = unescaped(thread->comm);

		g_strlcpy(state->comm, thread->comm, sizeof(state->comm));
		state->name = intern(run, bytes);
	}
	return state;
}

/* Adds @seen to the run, or counts it again. Its name and its outcome have to be interned. */
void note_observation(struct run *run, const struct event *event, struct observation seen)
{
	struct observation *known;

	seen.action = intern(run, seen.action);
	known = g_hash_table_lookup(run->observed, &seen);
	if (!known) {
		known = g_memdup2(&seen, sizeof(seen));
		known->time = event->start;
		known->comm = intern(run, event->thread.comm);
		g_ptr_array_add(run->observations, known);
		add_to_set(run->observed, known);
	}
	if (seen.is_failure && event->cause.text && !known->cause.text)
		known->cause = (struct cause){
			intern(run, event->cause.text), event->cause.is_likely,
		};
	known->count++;
}

/* Returns true for an error that comes or not as threads and processes happen to interleave. */
static bool is_matter_of_timing(const struct call *call)
{
	enum wait_family family = wait_family_of(effective_call(call));

	switch (-call->result) {
	case EAGAIN:
		return family != WAITS_FOR_FILE_LOCK && family != WAITS_IN_VFORK &&
		       call->name->id != CALL_fork && call->name->id != CALL_connect;
	case ETIMEDOUT:
		return family == WAITS_ON_FUTEX;
	case ENOTCONN:
		return call->name->id == CALL_shutdown;
	case EINTR:
	case ECHILD:
	case ESRCH:
	case ETIME:
		return true;
	default:
		return after(call->error->text, "ERESTART");
	}
}

/* As note_observation(), with the result of the event's call as the outcome. */
void note_result(struct run *run, const struct event *event, struct observation seen)
{
	const struct call *call = &event->call;

	if (!has_returned(call) || (call->error && is_matter_of_timing(call)))
		return;
	seen.is_failure = call->error;
	seen.outcome = intern(run, call->error ? call->error->text : "succeeded");
	note_observation(run, event, seen);
}

static void take_call(struct run *run, const struct event *event)
{
	const struct call *call = &event->call;

	run->nr_calls++;
	run->nr_partial += !!(call->flags &
			      (SYSBEAUTY_CALL_NO_REGISTERS | SYSBEAUTY_CALL_FEW_FILES));
	take_time(run, event);
	if (event->stack)
		take_callers(run, event);
	switch (call->name->id) {
	case CALL_execve:
	case CALL_execveat:
		take_exec(run, event);
		return;
	case CALL_rt_sigreturn:
	case CALL_sigreturn:
		/* Their result is that of whatever the signal has interrupted. */
		return;
	case CALL_getpid:
	case CALL_getppid:
	case CALL_gettid:
	case CALL_fork:
	case CALL_vfork:
	case CALL_clone:
	case CALL_clone3:
		/* In a pid namespace, these are not the ids that events have. */
		if (call->result > 0)
			add_to_set(run->ids, GINT_TO_POINTER(call->result));
		break;
	default:
		if (take_socket(run, event) || take_paths(run, event) || take_open_file(run, event))
			return;
	}
	note_result(run, event, (struct observation){
		RESULTS, IF_FAILURE, call->name->text,
		.name = intern(run, call->operation ? call->operation->text : ""),
	});
}

void run_take(struct run *run, const struct event *event)
{
	if (event->type == EVENT_REMARK)
		run->is_incomplete |= event->remark.kind == SYSBEAUTY_REMARK_INCOMPLETE;
	if (event->type == EVENT_SLEEP)
		take_wait_for_cpu(run, event);
	if (event->type != EVENT_CALL && event->type != EVENT_EXIT && event->type != EVENT_SIGNAL)
		return;
	run->start = run->end ? MIN(run->start, seen_from(event)) : seen_from(event);
	run->end = MAX(run->end, end_of(event));
	if (event->type == EVENT_CALL)
		take_call(run, event);
	else if (event->type == EVENT_EXIT)
		take_exit(run, event);
	else
		take_signal(run, event);
}
