// SPDX-License-Identifier: GPL-2.0
/* A record as a JSON object. The same types write its values, as strings. */
#include "base/errors.h"
#include "base/wall_clock.h"
#include "decode/signal/signal.h"
#include "json.h"

static void put_times(struct sb_printer *p, const struct sb_call *call)
{
	sb_json_key(p, "ts_ns");
	sb_put_unsigned(&p->out, call->start);
	sb_json_key(p, "wall_us");
	sb_put_signed(&p->out, ktime_to_us(sb_wall_time_at(call->start)));
}

static void put_caller(struct sb_printer *p, const struct sb_record *record)
{
	sb_json_key(p, "cpu");
	if (sb_json_is_given(p, record->call.state != SB_RUNNING))
		sb_put_unsigned(&p->out, record->cpu);
	sb_json_key(p, "pid");
	sb_put_unsigned(&p->out, record->call.pid);
	sb_json_key(p, "tid");
	sb_put_unsigned(&p->out, record->call.tid);
	sb_json_key(p, "comm");
	sb_json_string(p, sb_put_comm(&p->out, record->call.comm));
}

/* Returns the slots whose types have a note. */
static unsigned long put_args(struct sb_printer *p, const struct sb_call *call, u8 slots)
{
	const struct sb_row *row = sb_syscalls[call->id].row;
	unsigned long noted = 0;
	unsigned int slot;
	bool first = true;

	sb_putc(&p->out, '{');
	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		const struct sb_type *type = sb_open_slot(&p->view, row, slot);

		if (!type || !(slots & BIT(slot)))
			continue;
		sb_puts(&p->out, first ? "\"" : ",\"");
		first = false;
		sb_put_text(&p->out, sb_arg_name(row, slot, type));
		sb_puts(&p->out, "\":");
		if (!sb_json_is_given(p, sb_is_argument_known(call, slot)))
			continue;
		sb_json_string(p, sb_print(p, type, call->args[slot]));
		if (type->note)
			noted |= BIT(slot);
	}
	if (unlikely(sb_is_uring(call->id)))
		sb_print_uring_fields(p, first);
	sb_putc(&p->out, '}');
	return noted;
}

static void put_registers(struct sb_printer *p, const struct sb_call *call)
{
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS; slot++) {
		sb_puts(&p->out, slot ? "\",\"" : "[\"");
		sb_put_hex(&p->out, call->args[slot]);
	}
	sb_puts(&p->out, "\"]");
}

static const char *state_of(const struct sb_call *call)
{
	if (call->state == SB_DONE)
		return call->flags & SB_CALL_UNSEEN ? "entry_unseen" : "done";
	return call->state == SB_RUNNING ? "running" : "noreturn";
}

static void put_call(struct sb_printer *p, const struct sb_record *record)
{
	const struct sb_call *call = &record->call;
	const char *error = sb_failed(call) ? sb_error_name(-call->ret) : NULL;
	unsigned long noted;

	sb_json_begin(p, "call");
	sb_json_key(p, "state");
	sb_json_string(p, sb_puts(&p->out, state_of(call)));
	put_times(p, call);
	sb_json_key(p, "dur_ns");
	if (sb_json_is_given(p, !(call->flags & SB_CALL_UNSEEN) && call->state != SB_NORETURN))
		sb_put_unsigned(&p->out, record->end - call->start);
	put_caller(p, record);
	sb_json_key(p, "name");
	sb_json_string(p, sb_put_call_name(&p->out, call->id, call->nr));
	sb_json_key(p, "args");
	noted = put_args(p, call, U8_MAX);
	sb_json_key(p, "raw");
	if (sb_json_is_given(p, !(call->flags & SB_CALL_NO_ARGS)))
		put_registers(p, call);
	sb_json_key(p, "ret");
	if (sb_json_is_given(p, call->state == SB_DONE))
		sb_put_signed(&p->out, call->ret);
	sb_json_key(p, "result");
	if (sb_json_is_given(p, call->state == SB_DONE))
		sb_json_string(p, sb_print_result(p));
	sb_json_key(p, "error");
	if (sb_json_is_given(p, error))
		sb_json_string(p, sb_puts(&p->out, error));
	sb_json_put_notes(p, record, noted);
}

static void put_signal(struct sb_printer *p, const struct sb_record *record)
{
	sb_json_begin(p, "signal");
	put_times(p, &record->call);
	put_caller(p, record);
	sb_json_key(p, "signal");
	sb_json_string(p, sb_print(p, &sb_signal, record->call.args[0]));
	sb_json_key(p, "info");
	sb_json_string(p, sb_print_siginfo(p));
	if (sb_first_fact(&p->view, SB_FACT_FRAME))
		sb_json_put_notes(p, record, 0);
}

static void put_exit(struct sb_printer *p, const struct sb_record *record)
{
	u64 status = record->call.args[0];

	sb_json_begin(p, "exit");
	put_times(p, &record->call);
	put_caller(p, record);
	sb_json_key(p, "status");
	if (sb_json_is_given(p, !SB_EXIT_SIGNAL(status)))
		sb_put_unsigned(&p->out, SB_EXIT_CODE(status));
	sb_json_key(p, "signal");
	if (sb_json_is_given(p, SB_EXIT_SIGNAL(status)))
		sb_json_string(p, sb_print(p, &sb_signal, SB_EXIT_SIGNAL(status)));
	sb_json_key(p, "core");
	sb_json_bool(p, SB_EXIT_CORE(status));
}

static void put_pause(struct sb_printer *p, const struct sb_record *record)
{
	static const char *const states[] = {
		[SB_PAUSE_STOPPED] = "stopped", [SB_PAUSE_TRACED] = "traced",
		[SB_PAUSE_FROZEN] = "frozen", [SB_PAUSE_EXITING] = "exiting",
		[SB_PAUSE_FAULT] = "fault",
	};

	sb_json_begin(p, "paused");
	sb_json_key(p, "state");
	sb_json_string(p, sb_puts(&p->out, states[record->call.args[0]]));
	put_times(p, &record->call);
	put_caller(p, record);
	sb_json_key(p, "reason");
	sb_json_string(p, sb_print_pause(p));
	sb_json_put_notes(p, record, 0);
}

static void put_sleep_flags(struct sb_printer *p, unsigned long flags)
{
	static const char *const names[] = SYSBEAUTY_SLEEP_FLAG_NAMES;
	unsigned int bit;

	sb_json_key(p, "flags");
	sb_putc(&p->out, '[');
	for_each_set_bit(bit, &flags, ARRAY_SIZE(names)) {
		if (bit != __ffs(flags))
			sb_putc(&p->out, ',');
		sb_json_string(p, sb_puts(&p->out, names[bit]));
	}
	sb_putc(&p->out, ']');
}

static void put_cause(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	static const char *const kinds[] = SYSBEAUTY_WAKER_NAMES;
	const struct sb_waker *waker = &off_cpu->waker;

	sb_json_key(p, "woken_by");
	if (sb_json_is_given(p, kinds[waker->kind]))
		sb_json_string(p, sb_puts(&p->out, kinds[waker->kind]));
	if (sb_has_job(waker)) {
		sb_json_key(p, "job");
		sb_json_string(p, sb_put_job(p, waker));
	}
	if (sb_is_thread_or_worker(waker))
		sb_json_put_waker(p, waker, off_cpu->woken_at);
}

static void put_schedule(struct sb_printer *p, const struct sb_off_cpu *off_cpu)
{
	sb_json_number(p, "watched_ns", sb_watched_since(&p->view));
	sb_json_number(p, "ran_ns", off_cpu->ran_since);
	sb_json_number(p, "sleep_ns", off_cpu->woken_at - p->view.call->start);
	sb_json_number(p, "runqueue_ns", off_cpu->back_at - off_cpu->woken_at);
	sb_json_number(p, "throttled_ns", off_cpu->throttled);
	put_sleep_flags(p, off_cpu->flags);
	put_cause(p, off_cpu);
	if (off_cpu->rival.pid) {
		sb_json_key(p, "rival");
		sb_json_open_thread(p, &off_cpu->rival);
		sb_putc(&p->out, '}');
	}
}

static void put_sleep(struct sb_printer *p, const struct sb_call *call)
{
	bool is_in_call = call->id != SB_ID_PAUSED;

	sb_json_key(p, "call");
	if (sb_json_is_given(p, is_in_call))
		sb_json_string(p, sb_put_call_name(&p->out, call->id, call->nr));
	sb_json_key(p, "args");
	put_args(p, call, call->shown);
	sb_json_key(p, "raw");
	if (sb_json_is_given(p, is_in_call && !(call->flags & SB_CALL_NO_ARGS)))
		put_registers(p, call);
	put_schedule(p, sb_off_cpu_in(&p->view));
}

static noinline void put_watch_record(struct sb_printer *p, const struct sb_record *record)
{
	const struct sb_call *call = &record->call;

	if (call->state == SB_GAP)
		sb_json_begin(p, "gap");
	else if (call->state == SB_SLEEP)
		sb_json_begin(p, "sleep");
	else
		sb_json_begin(p, "sample");
	put_times(p, call);
	sb_json_number(p, "dur_ns", sb_watch_duration(&p->view));
	put_caller(p, record);
	if (call->state == SB_GAP)
		sb_json_number(p, "cpu_ns", sb_gap_cpu_time(&p->view));
	else
		put_sleep(p, call);
	if (call->state == SB_GAP && call->is_unfinished_gap)
		sb_puts(&p->out, ",\"unfinished\":true");
	sb_json_put_notes(p, record, 0);
}

void sb_print_json(struct sb_printer *p, const struct sb_record *record)
{
	if (unlikely(sb_is_of_watch(&record->call)))
		put_watch_record(p, record);
	else if (record->call.id == SB_ID_DELIVERED)
		put_signal(p, record);
	else if (record->call.id == SB_ID_EXITED)
		put_exit(p, record);
	else if (record->call.id == SB_ID_PAUSED)
		put_pause(p, record);
	else
		put_call(p, record);
	sb_json_end(p);
}
