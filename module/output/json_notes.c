// SPDX-License-Identifier: GPL-2.0
/* A record's notes in JSON: their texts, then keys of their own, so that nobody parses those. */
#include "decode/common/common.h"
#include "json.h"
#include "symbols/kernel.h"

/* Lists end this far from the end of a line's room, so that an object is always whole. */
#define ROOM_FOR_THE_REST	SZ_2K

static bool has_room(const struct sb_printer *p)
{
	return p->out.end - p->out.pos > ROOM_FOR_THE_REST;
}

/* The object is left open. */
void sb_json_open_thread(struct sb_printer *p, const struct sb_thread *thread)
{
	sb_json_open(p, "pid");
	if (sb_json_is_given(p, thread->pid))
		sb_put_unsigned(&p->out, thread->pid);
	sb_json_key(p, "tid");
	if (sb_json_is_given(p, thread->tid))
		sb_put_unsigned(&p->out, thread->tid);
	sb_json_key(p, "comm");
	if (sb_json_is_given(p, thread->pid))
		sb_json_string(p, sb_put_comm(&p->out, thread->comm));
}

void sb_json_put_waker(struct sb_printer *p, const struct sb_waker *waker, u64 time)
{
	sb_json_key(p, "waker");
	sb_json_open_thread(p, &waker->thread);
	if (waker->is_guess)
		sb_puts(&p->out, ",\"likely\":true");
	if (waker->is_exiting)
		sb_puts(&p->out, ",\"exiting\":true");
	sb_puts(&p->out, "},\"woken_ns\":");
	sb_put_unsigned(&p->out, time);
}

static void put_slept(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_slept *slept = (const struct sb_slept *)fact->data;

	sb_json_key(p, "sleep_ns");
	sb_put_unsigned(&p->out, slept->asleep);
	sb_json_key(p, "runqueue_ns");
	sb_put_unsigned(&p->out, slept->runnable);
}

static void put_slept_in(struct sb_printer *p, const struct sb_fact *fact)
{
	struct sb_kernel_walk walk = SB_KERNEL_WALK(fact, p->view.call);

	sb_json_key(p, "slept_in");
	sb_putc(&p->out, '[');
	while (has_room(p) && sb_next_kernel_function(&walk)) {
		if (walk.count > 1)
			sb_putc(&p->out, ',');
		if (sb_json_is_given(p, *walk.name))
			sb_json_string(p, sb_put_escaped(&p->out, walk.name, strlen(walk.name),
							 SB_ESCAPE_NAME));
	}
	sb_putc(&p->out, ']');
	if (!walk.is_whole)
		sb_puts(&p->out, ",\"slept_in_cut\":true");
}

static void put_woken(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_thread *woken = (const struct sb_thread *)fact->data;
	unsigned int i;

	sb_json_key(p, "woke");
	sb_putc(&p->out, '[');
	for (i = 0; i < fact->len / sizeof(*woken) && has_room(p); i++) {
		if (i)
			sb_putc(&p->out, ',');
		sb_json_open_thread(p, &woken[i]);
		sb_putc(&p->out, '}');
	}
	sb_putc(&p->out, ']');
	if (i < fact->key)
		sb_puts(&p->out, ",\"woke_cut\":true");
}

static void put_owner(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_owner *owner = (const struct sb_owner *)fact->data;

	sb_json_key(p, "owner");
	sb_json_open_thread(p, &owner->thread);
	sb_json_key(p, "likely");
	sb_json_bool(p, owner->is_guess);
	if (owner->has_exited)
		sb_puts(&p->out, ",\"exited\":true");
	if (owner->is_inherited)
		sb_puts(&p->out, ",\"inherited\":true");
	if (owner->is_readers)
		sb_puts(&p->out, ",\"readers\":true");
	if (owner->kernel_lock) {
		sb_puts(&p->out, ",\"kernel_lock\":\"");
		sb_puts(&p->out, sb_kernel_lock_names[owner->kernel_lock]);
		sb_putc(&p->out, '"');
	}
	sb_putc(&p->out, '}');
}

void sb_put_build_id(struct sb_out *out, const struct sb_named_file *file)
{
	unsigned int i;

	for (i = 0; i < file->build_id_len; i++)
		sb_put_hex_digits(out, file->bytes[i], 2);
}

void sb_put_stamp(struct sb_out *out, const struct sb_named_file *file)
{
	sb_put_unsigned(out, file->size);
	sb_putc(out, '-');
	sb_put_unsigned(out, file->ctime);
}

static void put_frame(struct sb_printer *p, const struct sb_frames *frame)
{
	const struct sb_named_addr *addr = frame->addr;
	const struct sb_named_file *file = frame->file;

	sb_json_open(p, "path");
	if (sb_json_is_given(p, addr->has_file))
		sb_json_string(p, sb_put_escaped(&p->out, sb_path_of_file(file), file->path_len,
						 SB_ESCAPE_STRING));
	sb_json_key(p, "build_id");
	if (sb_json_is_given(p, addr->has_file && file->build_id_len))
		sb_json_string(p, sb_put_build_id(&p->out, file));
	sb_json_key(p, "address");
	sb_json_string(p, sb_put_hex(&p->out, addr->address));
	sb_json_key(p, "symbol");
	if (sb_json_is_given(p, addr->symbol_len))
		sb_json_string(p, sb_put_symbol(&p->out, frame->fact));
	sb_json_key(p, "offset");
	if (sb_json_is_given(p, addr->symbol_len))
		sb_put_unsigned(&p->out, addr->offset);
	sb_json_key(p, "stamp");
	if (sb_json_is_given(p, addr->has_file))
		sb_json_string(p, sb_put_stamp(&p->out, file));
	if (addr->is_guess)
		sb_puts(&p->out, ",\"likely\":true");
	if (addr->is_signal)
		sb_puts(&p->out, ",\"signal\":true");
	if (addr->has_futex)
		sb_puts(&p->out, ",\"has_futex\":true");
	sb_putc(&p->out, '}');
}

static void put_frames(struct sb_printer *p)
{
	struct sb_frames frames = {};
	bool is_whole = false;

	sb_json_key(p, "frames");
	sb_putc(&p->out, '[');
	while (has_room(p) && sb_next_frame(&p->view, &frames)) {
		if (frames.fact->key)
			sb_putc(&p->out, ',');
		put_frame(p, &frames);
		is_whole = frames.addr->is_last;
	}
	sb_putc(&p->out, ']');
	if (!is_whole)
		sb_puts(&p->out, ",\"frames_cut\":true");
}

static void put_paths(struct sb_printer *p)
{
	const struct sb_fact *program = sb_first_fact(&p->view, SB_FACT_PROGRAM);
	const struct sb_fact *cwd = sb_noted_cwd(&p->view);

	if (program) {
		sb_json_key(p, "program");
		sb_json_string(p, sb_print_file(p, program, SB_ESCAPE_NOTE));
	}
	if (cwd) {
		sb_json_key(p, "cwd");
		sb_json_string(p, sb_print_file(p, cwd, SB_ESCAPE_NOTE));
	}
}

static void put_cgroup(struct sb_printer *p, enum sb_controller controller)
{
	if (controller == SB_CPU_CGROUP)
		sb_json_key(p, "cpu_cgroup");
	else
		sb_json_key(p, "memory_cgroup");
	sb_json_string(p, sb_put_cgroup_path(p, controller));
}

/* Returns true if the call's first file is a socket to which requests come. */
static bool serves(struct sb_printer *p)
{
	const struct sb_fact *fact = sb_first_fact(&p->view, SB_FACT_FILE);

	return fact && !fact->cut && sb_file_of(fact)->kind == SB_FILE_SOCKET &&
	       ((const struct sb_socket *)sb_file_of(fact)->name)->serves;
}

/* @noted has the slots whose types have a note. */
void sb_json_put_notes(struct sb_printer *p, const struct sb_record *record, unsigned long noted)
{
	const struct sb_fact *fact;
	bool has_frames = false;

	sb_json_key(p, "notes");
	sb_putc(&p->out, '[');
	sb_print_notes(p, noted);
	sb_putc(&p->out, ']');
	put_paths(p);
	sb_for_each_fact(fact, &p->view) {
		switch (fact->kind) {
		case SB_FACT_WAITED:
			sb_json_key(p, "waited_ns");
			sb_put_unsigned(&p->out, record->end - *(const u64 *)fact->data);
			break;
		case SB_FACT_WAKER:
			sb_json_put_waker(p, (const struct sb_waker *)fact->data, fact->key);
			break;
		case SB_FACT_SLEPT:
			put_slept(p, fact);
			break;
		case SB_FACT_SLEPT_IN:
			put_slept_in(p, fact);
			break;
		case SB_FACT_WOKEN:
			put_woken(p, fact);
			break;
		case SB_FACT_OWNER:
			put_owner(p, fact);
			break;
		case SB_FACT_TRACER:
			sb_json_key(p, "tracer");
			sb_json_open_thread(p, (const struct sb_thread *)fact->data);
			sb_putc(&p->out, '}');
			break;
		case SB_FACT_EXTACK:
			if (!fact->data[0])
				break;
			sb_json_key(p, "extack");
			sb_json_string(p, sb_put_extack(&p->out, fact));
			break;
		case SB_FACT_CGROUP:
			put_cgroup(p, fact->key);
			break;
		case SB_FACT_MAPPED:
			sb_json_key(p, "mapped");
			sb_json_string(p, sb_print_file(p, fact, SB_ESCAPE_NOTE));
			break;
		case SB_FACT_FRAME:
			has_frames = true;
			break;
		}
	}
	if (serves(p))
		sb_puts(&p->out, ",\"serves\":true");
	if (record->call.state == SB_GAP && !sb_first_fact(&p->view, SB_FACT_SLEPT_IN))
		sb_puts(&p->out, ",\"slept_in\":[]");
	if (has_frames)
		put_frames(p);
	else if (record->call.state == SB_GAP)
		sb_puts(&p->out, ",\"frames\":[]");
}
