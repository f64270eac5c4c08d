// SPDX-License-Identifier: GPL-2.0
/* An event as a message with its parts. */
#include "encoder.h"

struct encoder *encoder_create(unsigned int depth)
{
	struct encoder *encoder = g_new0(struct encoder, 1);

	encoder->buffer = g_byte_array_new();
	encoder->depth = depth;
	encoder_init_ids(encoder);
	return encoder;
}

void encoder_destroy(struct encoder *encoder)
{
	g_array_unref(encoder->names);
	g_hash_table_unref(encoder->threads);
	g_hash_table_unref(encoder->images);
	g_hash_table_unref(encoder->stacks);
	g_byte_array_unref(encoder->buffer);
	g_free(encoder);
}

/* Writes nothing if there are no strings and no @last one. */
static void put_strings_part(struct encoder *encoder, unsigned int type, struct strings strings,
			     const char *last)
{
	size_t part;

	if (!strings.size && !last)
		return;
	part = begin_part(encoder, type, NULL, 0);
	put_bytes(encoder, strings.start, strings.size);
	if (last)
		put_string(encoder, last);
	end_part(encoder, part);
}

static void put_text_part(struct encoder *encoder, unsigned int type, const char *text_or_null)
{
	if (text_or_null)
		put_strings_part(encoder, type, (struct strings){}, text_or_null);
}

/* Writes nothing if @party is NULL. Only a link of a cycle has a @lock. */
static void put_party(struct encoder *encoder, unsigned int type, const struct party *party,
		      const char *lock)
{
	struct sysbeauty_party stored;
	size_t part;

	if (!party)
		return;
	stored = (struct sysbeauty_party){
		.time = party->time, .pid = party->thread.pid, .tid = party->thread.tid,
		.flags = party->flags,
	};
	part = begin_part(encoder, type, &stored, sizeof(stored));
	put_string(encoder, party->thread.comm);
	if (lock)
		put_string(encoder, lock);
	end_part(encoder, part);
}

static void put_futex(struct encoder *encoder, const struct futex *futex)
{
	const struct sysbeauty_futex stored = { futex->address, futex->offset };
	size_t part = begin_part(encoder, SYSBEAUTY_FUTEX, &stored, sizeof(stored));

	if (futex->symbol)
		put_string(encoder, futex->symbol);
	end_part(encoder, part);
}

static void put_file(struct encoder *encoder, const struct file_use *file)
{
	const struct sysbeauty_file stored = {
		file->id, file->fd, file->kind, file->argument, file->flags, file->peer,
	};
	size_t part = begin_part(encoder, SYSBEAUTY_FILE, &stored, sizeof(stored));

	put_string(encoder, file->names[0]);
	put_string(encoder, file->names[1]);
	end_part(encoder, part);
}

static void put_lock(struct encoder *encoder, const struct runtime_lock *lock)
{
	const struct sysbeauty_lock stored = {
		lock->address,
		lock->since,
		lock->kind,
		(lock->is_likely ? SYSBEAUTY_LIKELY : 0) |
			(lock->retries ? SYSBEAUTY_LOCK_RETRIES : 0),
	};
	size_t part = begin_part(encoder, SYSBEAUTY_LOCK, &stored, sizeof(stored));

	put_string(encoder, lock->what);
	put_string(encoder, lock->class);
	end_part(encoder, part);
}

static void put_exec_list(struct encoder *encoder, unsigned int type, const struct exec_list *list)
{
	__u32 flags = list->is_cut ? SYSBEAUTY_LIST_CUT : 0;
	size_t part;

	if (!list->is_known)
		return;
	part = begin_part(encoder, type, &flags, sizeof(flags));
	put_bytes(encoder, list->strings.start, list->strings.size);
	end_part(encoder, part);
}

static void put_parts_of_call(struct encoder *encoder, const struct call *call)
{
	const struct sysbeauty_slept slept = { call->asleep, call->runnable };

	if (call->has_waited)
		begin_part(encoder, SYSBEAUTY_WAITED, &call->waited, sizeof(call->waited));
	if (call->has_slept)
		begin_part(encoder, SYSBEAUTY_SLEPT, &slept, sizeof(slept));
	if (call->child)
		begin_part(encoder, SYSBEAUTY_CHILD, &call->child, sizeof(call->child));
	if (call->file_lock)
		begin_part(encoder, SYSBEAUTY_FILE_LOCK, call->file_lock, sizeof(*call->file_lock));
	if (call->file_status)
		begin_part(encoder, SYSBEAUTY_FILE_STATUS, call->file_status,
			   sizeof(*call->file_status));
	if (call->socket_error)
		begin_part(encoder, SYSBEAUTY_SOCKET_ERROR, &call->socket_error, sizeof(__u32));
	if (call->exec) {
		put_exec_list(encoder, SYSBEAUTY_ARGV, &call->exec->argv);
		put_exec_list(encoder, SYSBEAUTY_VARIABLES, &call->exec->variables);
	}
	if (call->lock)
		put_lock(encoder, call->lock);
	put_party(encoder, SYSBEAUTY_WAKER, call->waker, NULL);
	put_party(encoder, SYSBEAUTY_OWNER, call->owner, NULL);
	for (size_t i = 0; i < call->nr_woken; i++)
		put_party(encoder, SYSBEAUTY_WOKEN, &call->woken[i], NULL);
	for (size_t i = 0; i < call->nr_futexes; i++)
		put_futex(encoder, &call->futexes[i]);
	for (size_t i = 0; i < call->nr_files; i++)
		put_file(encoder, &call->files[i]);
	for (size_t i = 0; i < call->nr_epoll_data; i++)
		begin_part(encoder, SYSBEAUTY_EPOLL_DATA, &call->epoll_data[i], sizeof(__u64));
	put_strings_part(encoder, SYSBEAUTY_ARGUMENTS, call->arguments, NULL);
	put_text_part(encoder, SYSBEAUTY_RESULT, call->result_text);
	put_text_part(encoder, SYSBEAUTY_PROGRAM, call->program);
	put_text_part(encoder, SYSBEAUTY_CWD, call->cwd);
	put_text_part(encoder, SYSBEAUTY_EXTACK, call->extack);
}

static void put_schedule(struct encoder *encoder, const struct event *event)
{
	const struct schedule *schedule = event->schedule;
	const struct sysbeauty_schedule stored = {
		schedule->watched_since, schedule->ran_since, event->call.asleep,
		schedule->throttled, schedule->flags, schedule->woken_by, schedule->rival.pid, 0,
	};
	size_t part = begin_part(encoder, SYSBEAUTY_SCHEDULE, &stored, sizeof(stored));

	put_string(encoder, schedule->rival.comm);
	put_string(encoder, schedule->job);
	if (schedule->cpu.path || schedule->memory.path) {
		put_string(encoder, schedule->cpu.path);
		put_string(encoder, schedule->cpu.limit);
		put_string(encoder, schedule->memory.path);
		put_string(encoder, schedule->memory.limit);
	}
	end_part(encoder, part);
}

static void put_cause(struct encoder *encoder, const struct cause *cause)
{
	__u32 flags = cause->is_likely ? SYSBEAUTY_LIKELY : 0;
	size_t part = begin_part(encoder, SYSBEAUTY_CAUSE, &flags, sizeof(flags));

	put_string(encoder, cause->text);
	end_part(encoder, part);
}

static void put_common_parts(struct encoder *encoder, const struct event *event)
{
	put_strings_part(encoder, SYSBEAUTY_NOTES, event->notes, event->added_note);
	if (event->cause.text)
		put_cause(encoder, &event->cause);
	for (size_t i = 0; i < event->nr_ancestors; i++)
		begin_part(encoder, SYSBEAUTY_ANCESTOR, &event->ancestors[i], sizeof(pid_t));
	if (event->has_slept_in) {
		__u32 flags = event->is_slept_in_cut ? SYSBEAUTY_SLEPT_IN_CUT : 0;
		size_t part = begin_part(encoder, SYSBEAUTY_SLEPT_IN, &flags, sizeof(flags));

		put_bytes(encoder, event->slept_in.start, event->slept_in.size);
		end_part(encoder, part);
	}
}

static void describe_call(struct encoder *encoder, const struct call *call,
			  struct sysbeauty_event *stored)
{
	stored->result = call->result;
	stored->flags = call->flags;
	stored->number = call->number;
	stored->name = id_of_name(encoder, call->name);
	stored->operation = id_of_name(encoder, call->operation);
	stored->error = id_of_name(encoder, call->error);
	stored->resumed = id_of_name(encoder, call->resumed);
	memcpy(stored->registers, call->registers, sizeof(stored->registers));
}

static void put_event_of_thread(struct encoder *encoder, const struct event *event)
{
	struct sysbeauty_event stored = {
		.start = event->start,
		.duration = event->duration,
		.wall_offset = event->wall_offset,
		.cpu = event->cpu,
	};
	size_t message;

	stored.thread = id_of_thread(encoder, &event->thread);
	stored.stack = id_of_stack(encoder, event->stack);
	switch (event->type) {
	case EVENT_CALL:
		describe_call(encoder, &event->call, &stored);
		message = begin_part(encoder, SYSBEAUTY_CALL, &stored, sizeof(stored));
		put_parts_of_call(encoder, &event->call);
		break;
	case EVENT_SLEEP ... EVENT_GAP:
		describe_call(encoder, &event->call, &stored);
		message = begin_part(encoder, SYSBEAUTY_SLEEP + (event->type - EVENT_SLEEP),
				     &stored, sizeof(stored));
		if (event->schedule)
			put_schedule(encoder, event);
		put_parts_of_call(encoder, &event->call);
		break;
	case EVENT_SIGNAL:
		stored.registers[0] = event->signal.number;
		message = begin_part(encoder, SYSBEAUTY_SIGNAL, &stored, sizeof(stored));
		put_text_part(encoder, SYSBEAUTY_RESULT, event->signal.name);
		put_text_part(encoder, SYSBEAUTY_SIGINFO, event->signal.info);
		break;
	case EVENT_EXIT:
		stored.registers[0] = event->exit.status;
		message = begin_part(encoder, SYSBEAUTY_EXIT, &stored, sizeof(stored));
		put_text_part(encoder, SYSBEAUTY_RESULT, event->exit.signal);
		break;
	default:
		stored.registers[0] = event->pause.kind;
		message = begin_part(encoder, SYSBEAUTY_PAUSE, &stored, sizeof(stored));
		put_text_part(encoder, SYSBEAUTY_RESULT, event->pause.reason);
		put_party(encoder, SYSBEAUTY_TRACER, event->pause.tracer, NULL);
	}
	put_common_parts(encoder, event);
	end_part(encoder, message);
}

static void put_loss(struct encoder *encoder, const struct event *event)
{
	const struct sysbeauty_loss loss = { .count = event->loss.count, .cpu = event->cpu };
	size_t message = begin_part(encoder, SYSBEAUTY_LOSS, &loss, sizeof(loss));

	put_string(encoder, event->loss.what);
	end_part(encoder, message);
}

static void put_deadlock(struct encoder *encoder, const struct deadlock_event *deadlock)
{
	__u32 flags = deadlock->is_likely ? SYSBEAUTY_LIKELY : 0;

	for (size_t i = 0; i < deadlock->length; i++)
		put_party(encoder, SYSBEAUTY_CYCLE_LINK,
			  &(struct party){ .thread = deadlock->cycle[i].thread },
			  deadlock->cycle[i].lock);
	begin_part(encoder, SYSBEAUTY_DEADLOCK, &flags, sizeof(flags));
}

static void put_remark(struct encoder *encoder, const struct event *event)
{
	const struct remark_event *remark = &event->remark;
	const struct sysbeauty_remark stored = {
		event->start, event->wall_offset, remark->kind,
		remark->is_likely ? SYSBEAUTY_LIKELY : 0, event->thread.pid, event->thread.tid,
		remark->other.pid, remark->other.tid,
	};
	size_t message = begin_part(encoder, SYSBEAUTY_REMARK, &stored, sizeof(stored));

	put_string(encoder, remark->text);
	put_string(encoder, event->thread.comm);
	put_string(encoder, remark->other.comm);
	end_part(encoder, message);
}

static void put_header(struct encoder *encoder, const struct header *header)
{
	const __u32 format_version = SYSBEAUTY_STREAM_VERSION;
	size_t message = begin_part(encoder, SYSBEAUTY_HEADER, &format_version, sizeof(__u32));

	put_string(encoder, header->release);
	put_string(encoder, header->kernel);
	put_bytes(encoder, header->filters.start, header->filters.size);
	end_part(encoder, message);
}

static void put_end(struct encoder *encoder, const struct losses *losses)
{
	const struct sysbeauty_end end = {
		losses->lost, losses->unjudged, losses->untracked, losses->is_cut,
		losses->unexamined,
	};

	begin_part(encoder, SYSBEAUTY_END, &end, sizeof(end));
}

/* Appends the event's message to the encoder's buffer, after any definitions that it needs. */
void encoder_put(struct encoder *encoder, const struct event *event)
{
	if (is_of_a_thread(event))
		put_event_of_thread(encoder, event);
	else if (event->type == EVENT_LOSS)
		put_loss(encoder, event);
	else if (event->type == EVENT_DEADLOCK)
		put_deadlock(encoder, &event->deadlock);
	else if (event->type == EVENT_REMARK)
		put_remark(encoder, event);
	else if (event->type == EVENT_HEADER)
		put_header(encoder, &event->header);
	else if (event->type == EVENT_END)
		put_end(encoder, &event->end);
}
