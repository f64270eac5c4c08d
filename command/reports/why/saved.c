// SPDX-License-Identifier: GPL-2.0
/*
 * An answer of why as the remarks of a recording. The answer is stored as it was shown, and not as
 * its snapshot, because a later release would ask that snapshot for facts that it does not have.
 */
#include "config/options.h"
#include "config/settings.h"
#include "config/words.h"
#include "findings.h"
#include "formats/format.h"
#include "stored/recording.h"
#include "stored/sb_writer.h"

#define MEMBERS_NAMED	4

struct saving {
	struct sb_writer *writer;
	__u64 time, wall_offset;
};

static void put_remark(const struct saving *saving, const struct thread *thread,
		       struct remark_event remark)
{
	sb_writer_put(saving->writer, &(struct event){
		.type = EVENT_REMARK, .start = saving->time, .wall_offset = saving->wall_offset,
		.thread = thread ? *thread : (struct thread){}, .remark = remark,
	});
}

static void put_rendering(const struct saving *saving, const struct findings *findings,
			  enum sysbeauty_remark_kind kind)
{
	g_autofree char *text = NULL;
	FILE *real = out;
	size_t size;

	out = open_memstream(&text, &size);
	if (!out)
		die("out of memory");
	if (kind == SYSBEAUTY_REMARK_WHY_JSON)
		put_findings_json(findings);
	else
		put_findings_text(findings, kind == SYSBEAUTY_REMARK_WHY,
				  kind == SYSBEAUTY_REMARK_WHY_IN_FULL);
	fclose(out);
	out = real;
	for (char *rest = text; rest && *rest;)
		put_remark(saving, NULL,
			   (struct remark_event){ .kind = kind, .text = strsep(&rest, "\n") });
}

static void put_awaited(const struct saving *saving, const struct why_thread *thread)
{
	const struct why_wait *wait = thread->wait;
	const struct other *other = wait->others->len ? other_at(wait, 0) : NULL;

	if (other)
		put_remark(saving, &thread->id, (struct remark_event){
			.kind = SYSBEAUTY_REMARK_AWAITS, .other = *id_of(other), .text = "",
			.is_likely = wait->is_likely || wait->others->len > 1 ||
				     (!other->thread && other->process->threads->len > 1),
		});
}

/* Each member gets a remark, whose other thread is the first member. */
static void put_deadlock(const struct saving *saving, const GPtrArray *members, bool is_likely)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct why_thread *thread, *first = members->pdata[0];

	for_each_pointer(thread, members)
		if (at_thread < MEMBERS_NAMED)
			g_string_append_printf(text, "%s%s/%d", !at_thread ? "" :
					       at_thread + 1 == members->len ? " and " : ", ",
					       thread->id.comm, thread->id.tid);
	if (members->len > MEMBERS_NAMED)
		g_string_append_printf(text, " and %u more", members->len - MEMBERS_NAMED);
	g_string_append_printf(text, " %s %sdeadlocked", members->len > 1 ? "are" : "is",
			       is_likely ? "likely " : "");
	for_each_pointer(thread, members)
		put_remark(saving, &thread->id, (struct remark_event){
			SYSBEAUTY_REMARK_DEADLOCK, is_likely, first->id, text->str,
		});
}

static void put_ownerless_deadlock(const struct saving *saving, const struct why_process *process)
{
	GPtrArray *members = g_ptr_array_new();
	struct why_thread *thread;

	for_each_pointer(thread, process->threads)
		if (thread->wait->is_ownerless)
			g_ptr_array_add(members, thread);
	if (!members->len)
		g_ptr_array_add(members, main_thread(process));
	put_deadlock(saving, members, true);
	g_ptr_array_unref(members);
}

/* Writes a .sb recording to the output, which holds nothing but @findings. */
void save_findings(const struct findings *findings)
{
	const struct saving saving = {
		sb_writer_create(output_copy, 0), findings->survey->began,
		g_get_real_time() * NSEC_PER_USEC - now_ns(),
	};
	const struct why_process *process;
	const struct why_thread *thread;
	const struct cycle *cycle;

	sb_writer_put(saving.writer, &(struct event){ .type = EVENT_HEADER });
	for_each_pointer(thread, findings->survey->reached)
		put_awaited(&saving, thread);
	for_each_element(cycle, findings->cycles)
		put_deadlock(&saving, cycle->threads, cycle->is_likely);
	for_each_pointer(process, findings->examined)
		if (process->seems_deadlocked)
			put_ownerless_deadlock(&saving, process);
	put_rendering(&saving, findings, SYSBEAUTY_REMARK_WHY);
	put_rendering(&saving, findings, SYSBEAUTY_REMARK_WHY_IN_FULL);
	put_rendering(&saving, findings, SYSBEAUTY_REMARK_WHY_JSON);
	sb_writer_put(saving.writer, &(struct event){ .type = EVENT_END });
	sb_writer_destroy(saving.writer);
}

static void put_saved_line(const char *line)
{
	struct json_object *json = display.is_json ? json_parse_object(line) : NULL;

	if (display.is_json && !json)
		die("%s has an answer of why that is not JSON", options.input);
	json_object_put(json);
	fprintf(out, "%s\n", line);
}

static void refuse_other_process(const struct event *caught)
{
	const pid_t *pid;

	for_each_element(pid, options.attached)
		if (*pid != caught->thread.pid && *pid != caught->thread.tid)
			die("%s has the answer of why only for %s/%d", options.input,
			    caught->thread.comm, caught->thread.pid);
}

/* Shows the answer that catch has saved in the recording of -i. */
void show_saved_findings(void)
{
	int fd = is(options.input, "-") ? STDIN_FILENO : open(options.input, O_RDONLY | O_CLOEXEC);
	enum sysbeauty_remark_kind wanted = SYSBEAUTY_REMARK_WHY;
	struct recording *recording;
	bool has_answer = false, is_of_catch = false;
	struct event event;

	if (fd < 0)
		die("cannot read %s: %m", options.input);
	if (has_setting_among("comms cgroup"))
		die("why takes no names with -i, since a recording has only one answer");
	display_as_set();
	if (display.is_json || options.lists_all || options.wants_names)
		wanted = display.is_json ? SYSBEAUTY_REMARK_WHY_JSON : SYSBEAUTY_REMARK_WHY_IN_FULL;
	recording = recording_open(fd, options.input, 0, false);
	/* The remarks come before all other events. */
	while (recording_next(recording, &event) && event.type == EVENT_REMARK) {
		if (event.remark.kind == SYSBEAUTY_REMARK_CAUGHT) {
			is_of_catch = true;
			refuse_other_process(&event);
			warn("caught %s", event.remark.text);
		} else if (event.remark.kind == SYSBEAUTY_REMARK_WHY && !has_answer) {
			has_answer = true;
			output_open(OUTPUT_OWN_COLOURS);
		}
		if (event.remark.kind == wanted && has_answer)
			put_saved_line(event.remark.text);
	}
	if (recording_close(recording).damaged)
		die("%s is damaged, so the answer of why may not be whole", options.input);
	if (!has_answer)
		die("%s has no answer of why; %s", options.input,
		    is_of_catch ? "the process had ended, or why had failed" :
				  "only a recording of catch has one");
	output_close("answer");
}
