// SPDX-License-Identifier: GPL-2.0
/* The parts of an event that say how it waited, and which other threads had a part in it. */
#include "decode/common/common.h"
#include "shared/context.h"
#include "stream.h"
#include "symbols/kernel.h"
#include "syscalls/futexes.h"

void sb_stream_party(struct sb_printer *p, u16 type, const struct sb_thread *thread, u32 flags,
		     u64 time)
{
	const struct sysbeauty_party party = { time, thread->pid, thread->tid, flags };
	char *part = sb_begin_part(&p->out, type, &party, sizeof(party));

	sb_stream_string(p, sb_put_comm(&p->out, thread->comm));
	sb_end_part(&p->out, part);
}

static void put_waker(struct sb_printer *p, const struct sb_waker *waker, u64 time)
{
	sb_stream_party(p, SYSBEAUTY_WAKER, &waker->thread,
			(waker->is_guess ? SYSBEAUTY_LIKELY : 0) |
			(waker->is_exiting ? SYSBEAUTY_PARTY_EXITING : 0), time);
}

static void put_owner(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_owner *owner = (const struct sb_owner *)fact->data;

	sb_stream_party(p, SYSBEAUTY_OWNER, &owner->thread,
			(owner->is_guess ? SYSBEAUTY_LIKELY : 0) |
			(owner->has_exited ? SYSBEAUTY_PARTY_EXITED : 0) |
			(owner->is_inherited ? SYSBEAUTY_PARTY_INHERITED : 0) |
			(owner->is_readers ? SYSBEAUTY_PARTY_READERS : 0) |
			owner->kernel_lock << SYSBEAUTY_KERNEL_LOCK_SHIFT, 0);
}

/* Returns whether all the threads that the call has woken are listed. */
static bool put_woken(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_thread *woken = (const struct sb_thread *)fact->data;
	unsigned int i;

	for (i = 0; i < fact->len / sizeof(*woken) && sb_stream_has_room(&p->out); i++)
		sb_stream_party(p, SYSBEAUTY_WOKEN, &woken[i], 0, 0);
	return i >= fact->key;
}

static void put_slept(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_slept *slept = (const struct sb_slept *)fact->data;
	const struct sysbeauty_slept times = { slept->asleep, slept->runnable };

	sb_begin_part(&p->out, SYSBEAUTY_SLEPT, &times, sizeof(times));
}

static noinline void put_slept_in(struct sb_printer *p, const struct sb_fact *fact)
{
	struct sb_kernel_walk walk = SB_KERNEL_WALK(fact, p->view.call);
	u32 flags = SYSBEAUTY_SLEPT_IN_CUT;
	char *part = sb_begin_part(&p->out, SYSBEAUTY_SLEPT_IN, &flags, sizeof(flags));

	while (sb_next_kernel_function(&walk))
		sb_stream_string(p, sb_put_escaped(&p->out, walk.name, strlen(walk.name),
						   SB_ESCAPE_NAME));
	if (walk.is_whole)
		memset(part + sizeof(struct sysbeauty_part), 0, sizeof(flags));
	sb_end_part(&p->out, part);
}

static void put_schedule(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_off_cpu *off_cpu = (const struct sb_off_cpu *)fact->data;
	const struct sysbeauty_schedule schedule = {
		.watched_since = fact->key,
		.ran_since = off_cpu->ran_since,
		.asleep = off_cpu->woken_at - p->view.call->start,
		.throttled = off_cpu->throttled,
		.flags = off_cpu->flags,
		.woken_by = off_cpu->waker.kind,
		.rival = off_cpu->rival.pid,
	};
	char *part = sb_begin_part(&p->out, SYSBEAUTY_SCHEDULE, &schedule, sizeof(schedule));

	if (schedule.rival)
		sb_stream_string(p, sb_put_comm(&p->out, off_cpu->rival.comm));
	else
		sb_putc(&p->out, '\0');
	if (sb_has_job(&off_cpu->waker))
		sb_stream_string(p, sb_put_job(p, &off_cpu->waker));
	else
		sb_putc(&p->out, '\0');
	if (sb_first_fact(&p->view, SB_FACT_CGROUP)) {
		sb_stream_string(p, sb_put_cgroup_path(p, SB_CPU_CGROUP));
		sb_putc(&p->out, '\0');
		sb_stream_string(p, sb_put_cgroup_path(p, SB_MEMORY_CGROUP));
	}
	sb_end_part(&p->out, part);
	if (sb_is_thread_or_worker(&off_cpu->waker))
		put_waker(p, &off_cpu->waker, off_cpu->woken_at);
}

/* A new thread is not a child process, and its tid differs from its pid. */
static void put_child(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_task_name *name = (const struct sb_task_name *)fact->data;

	if (sb_syscalls[p->view.call->id].flags & SB_FORKS &&
	    (fact->slot & ~SB_OUTPUT) == SB_RESULT && name->host_pid == name->host_tgid)
		sb_begin_part(&p->out, SYSBEAUTY_CHILD, &name->host_pid, sizeof(name->host_pid));
}

static void put_context(struct sb_printer *p, const struct sb_fact *fact)
{
	const size_t size = sizeof(struct sysbeauty_context);
	char *part = sb_begin_part(&p->out, SYSBEAUTY_CONTEXT, fact->data, size);

	sb_stream_string(p, sb_put(&p->out, fact->data + size, fact->len - size));
	sb_end_part(&p->out, part);
}

static void put_overdue(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sysbeauty_overdue overdue = { fact->key, *(const u32 *)fact->data };

	sb_begin_part(&p->out, SYSBEAUTY_OVERDUE, &overdue, sizeof(overdue));
}

u32 sb_stream_facts(struct sb_printer *p, const struct sb_record *record)
{
	const struct sb_fact *fact;
	u32 flags = 0;
	u64 waited;

	sb_for_each_fact(fact, &p->view) {
		switch (fact->kind) {
		case SB_FACT_WAITED:
			waited = record->end - *(const u64 *)fact->data;
			sb_begin_part(&p->out, SYSBEAUTY_WAITED, &waited, sizeof(waited));
			break;
		case SB_FACT_WAKER:
			put_waker(p, (const struct sb_waker *)fact->data, fact->key);
			break;
		case SB_FACT_OFF_CPU:
			put_schedule(p, fact);
			break;
		case SB_FACT_SLEPT:
			put_slept(p, fact);
			break;
		case SB_FACT_SLEPT_IN:
			put_slept_in(p, fact);
			break;
		case SB_FACT_WOKEN:
			flags |= put_woken(p, fact) ? 0 : SYSBEAUTY_CALL_WOKE_MORE;
			break;
		case SB_FACT_OWNER:
			put_owner(p, fact);
			break;
		case SB_FACT_TRACER:
			sb_stream_party(p, SYSBEAUTY_TRACER, (const void *)fact->data, 0, 0);
			break;
		case SB_FACT_LOCK:
			sb_begin_part(&p->out, SYSBEAUTY_LOCK, &fact->key, sizeof(fact->key));
			break;
		case SB_FACT_CONTEXT:
			put_context(p, fact);
			break;
		case SB_FACT_OVERDUE:
			put_overdue(p, fact);
			break;
		case SB_FACT_TASK:
			put_child(p, fact);
			break;
		}
	}
	return flags;
}

void sb_stream_futexes(struct sb_printer *p)
{
	struct sysbeauty_futex futex;
	unsigned int i;

	for (i = 0; sb_futex_address_at(&p->view, i, &futex.address); i++) {
		const struct sb_fact *fact;
		const struct sb_named_addr *named;
		char *part;

		fact = sb_fact_in(&p->view, SB_NOTES, SB_FACT_SYMBOL, futex.address);
		named = fact ? (const struct sb_named_addr *)fact->data : NULL;
		futex.offset = named && named->symbol_len ? named->offset : 0;
		part = sb_begin_part(&p->out, SYSBEAUTY_FUTEX, &futex, sizeof(futex));
		if (named && named->symbol_len)
			sb_stream_string(p, sb_put_symbol(&p->out, fact));
		else if (named)
			sb_stream_string(p, sb_put_hex(&p->out, named->address));
		sb_end_part(&p->out, part);
	}
}
