// SPDX-License-Identifier: GPL-2.0
/*
 * An incident is an alert on its way to a recording. Its inquest starts at once. The history is
 * copied when the slow thing has ended, and is saved when the inquest has ended too.
 */
#include <time.h>

#include "base/signals.h"
#include "catch.h"
#include "formats/format.h"
#include "kernel/instance.h"
#include "system/system.h"

/* Those who have waited for the slow thing need a moment to finish their own work. */
#define AFTERMATH_NS	(250 * NSEC_PER_MSEC)

struct incident {
	struct alert alert;	/* it owns the text and the failure */
	__u64 copy_at;
	struct reader *history;
	struct inquest *inquest;
	GPtrArray *remarks;	/* NULL until the inquest has ended */
	struct saver *saver;
};

static GQueue pending = G_QUEUE_INIT;
static __u64 quiet_until[NR_TRIGGERS], nr_repeats[NR_TRIGGERS];
static __u64 nr_saved;
static bool has_failed;

__u64 incidents_quiet_until(enum trigger trigger)
{
	return quiet_until[trigger];
}

bool incidents_are_pending(void)
{
	return pending.length;
}

bool incidents_are_enough(void)
{
	return catch_options.count && nr_saved >= catch_options.count;
}

int incidents_status(void)
{
	return has_failed ? EXIT_TROUBLE : 0;
}

bool incidents_have_inquest(void)
{
	const GList *each;

	for (each = pending.head; each; each = each->next)
		if (((const struct incident *)each->data)->inquest)
			return true;
	return false;
}

static void tell_of_repeats(enum trigger trigger)
{
	if (nr_repeats[trigger])
		warn("%s fired %llu more time%s within --keep, with no new recording",
		     trigger_names[trigger], nr_repeats[trigger],
		     nr_repeats[trigger] > 1 ? "s" : "");
	nr_repeats[trigger] = 0;
}

static bool is_pending(enum trigger trigger)
{
	const GList *each;

	for (each = pending.head; each; each = each->next)
		if (((const struct incident *)each->data)->alert.trigger == trigger)
			return true;
	return false;
}

/* A trigger has one incident at a time, since each holds a copy of the history. */
static bool may_fire(enum trigger trigger, __u64 time)
{
	return time >= quiet_until[trigger] && !is_pending(trigger);
}

/* Returns false if the alert gets no recording. */
bool incidents_take(const struct alert *alert)
{
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
	struct incident *incident;

	if (catch_options.count && nr_saved + pending.length >= catch_options.count)
		return false;
	if (!may_fire(alert->trigger, alert->time)) {
		nr_repeats[alert->trigger]++;
		return false;
	}
	tell_of_repeats(alert->trigger);
	quiet_until[alert->trigger] = alert->time + catch_options.keep;
	if (alert->trigger != TRIGGER_CRASH)
		g_array_append_val(pids, alert->thread.pid);
	incident = g_new(struct incident, 1);
	*incident = (struct incident){
		*alert, alert->time + (alert->goes_on ? PATIENCE_NS : AFTERMATH_NS),
		.inquest = inquest_start(pids),
	};
	incident->alert.text = g_strdup(alert->text);
	incident->alert.failure = alert->failure ? event_copy(alert->failure) : NULL;
	g_queue_push_tail(&pending, incident);
	return true;
}

/* The slow thing that began at @since has ended. */
void incidents_note_end(enum trigger trigger, __u64 since)
{
	const GList *each;

	for (each = pending.head; each; each = each->next) {
		struct incident *incident = each->data;

		if (incident->alert.trigger == trigger && incident->alert.since == since)
			incident->copy_at = MIN(incident->copy_at, now_ns() + AFTERMATH_NS);
	}
}

static void drop(struct incident *incident)
{
	g_queue_remove(&pending, incident);
	g_clear_pointer(&incident->history, reader_close);
	g_ptr_array_unref(incident->remarks ?: inquest_finish(incident->inquest, NULL));
	event_free((struct event *)incident->alert.failure);
	g_free((char *)incident->alert.text);
	g_free(incident);
}

static const struct event *deadlock_of_subject(const struct incident *incident)
{
	const struct event *each;

	for_each_pointer(each, incident->remarks)
		if (each->remark.kind == SYSBEAUTY_REMARK_DEADLOCK &&
		    each->thread.tid == incident->alert.thread.tid)
			return each;
	return NULL;
}

/* A slow wait that is part of a deadlock is that deadlock. Returns false if it has been caught. */
static bool reconsider_slow_wait(struct incident *incident)
{
	const struct event *deadlock = deadlock_of_subject(incident);
	struct alert *alert = &incident->alert;

	if (!deadlock || alert->trigger != TRIGGER_SLOW || !wants_trigger(TRIGGER_DEADLOCK))
		return true;
	if (!learn_of_deadlock(deadlock)) {
		quiet_until[TRIGGER_SLOW] = 0;
		return false;
	}
	if (!may_fire(TRIGGER_DEADLOCK, alert->time))
		return true;
	quiet_until[TRIGGER_SLOW] = 0;
	nr_repeats[TRIGGER_SLOW] = 0;
	quiet_until[TRIGGER_DEADLOCK] = alert->time + catch_options.keep;
	alert->trigger = TRIGGER_DEADLOCK;
	g_free((char *)alert->text);
	alert->text = g_strdup(deadlock->remark.text);
	incident->copy_at = 0;
	return true;
}

static void announce(const struct alert *alert, const char *path)
{
	g_autofree char *shown = escaped(path, IN_STRING);
	time_t seconds = (time_t)((alert->time + alert->wall_offset) / NSEC_PER_SEC);
	char time[16];
	struct tm utc;

	if (display.is_json) {
		json_begin_line(out);
		json_put_text("type", "caught");
		json_put_text("trigger", trigger_names[alert->trigger]);
		put_thread_keys(&alert->thread);
		json_put_text("file", g_utf8_validate(path, -1, NULL) ? path : shown);
		json_put_text("text", alert->text);
		json_end_line();
	} else {
		strftime(time, sizeof(time), "%T", gmtime_r(&seconds, &utc));
		fprintf(out, "%s %s: %s; saved %s\n", time, trigger_names[alert->trigger],
			alert->text, shown);
	}
	fflush(out);
}

static void give_up(struct incident *incident, int err)
{
	const struct event *deadlock = incident->remarks ? deadlock_of_subject(incident) : NULL;

	warn("%s: %s; not saved: %s", trigger_names[incident->alert.trigger], incident->alert.text,
	     err == EFBIG ? "it is larger than --max-size" :
	     err == EINTR ? "a signal has left no time" : strerror(err));
	/* Otherwise the open file is another incident's. */
	if (incident->saver)
		archive_discard();
	if (deadlock)
		forget_deadlock(deadlock);
	has_failed = true;
	drop(incident);
}

static void begin_saving(struct incident *incident)
{
	const struct alert *alert = &incident->alert;
	g_autofree char *text = g_strconcat(trigger_names[alert->trigger], ": ", alert->text, NULL);
	int fd = archive_begin(alert->trigger, alert->time + alert->wall_offset);

	if (fd < 0) {
		give_up(incident, errno);
		return;
	}
	if (!incident->remarks->len)
		warn("why gave no answer for this catch: %s", text);
	g_ptr_array_insert(incident->remarks, 0, event_copy(&(struct event){
		.type = EVENT_REMARK, .start = alert->time, .wall_offset = alert->wall_offset,
		.thread = alert->thread, .remark = { SYSBEAUTY_REMARK_CAUGHT, .text = text },
	}));
	incident->saver = saver_create(fd, incident->history, incident->remarks,
				       alert->time - MIN(catch_options.keep, alert->time),
				       alert->failure);
}

static void go_on_saving(struct incident *incident)
{
	g_autofree char *path = NULL;
	int err;

	if (!is_out_of_time() && saver_step(incident->saver))
		return;
	err = saver_finish(incident->saver);
	path = err ? NULL : archive_publish();
	if (!path) {
		give_up(incident, err ?: errno);
		return;
	}
	nr_saved++;
	count_catch(incident->alert.trigger);
	announce(&incident->alert, path);
	drop(incident);
}

/* Returns true if the incident is ready to be saved. It may have been dropped if not. */
static bool prepare(struct incident *incident, struct agenda *agenda, bool is_ending)
{
	if (incident->inquest && (is_in_a_hurry() || inquest_is_over(incident->inquest, agenda))) {
		incident->remarks = inquest_finish(g_steal_pointer(&incident->inquest), NULL);
		await_time(agenda, 0);
		if (!reconsider_slow_wait(incident)) {
			drop(incident);
			return false;
		}
	}
	if (!incident->history && (is_ending || now_ns() >= incident->copy_at))
		incident->history = reader_try_open("history", DETAIL_ALL);
	else if (!incident->history)
		await_time(agenda, incident->copy_at);
	else
		return !incident->inquest;
	if (incident->history || (!is_ending && now_ns() < incident->copy_at))
		return incident->history && !incident->inquest;
	/* The machine is short of memory, which may pass. */
	if (is_ending || now_ns() > incident->alert.time + 2 * PATIENCE_NS)
		give_up(incident, errno);
	else
		incident->copy_at = now_ns() + NSEC_PER_SEC;
	await_time(agenda, 0);
	return false;
}

/* Takes each incident as far as it can go now. With @is_ending, none waits for its slow thing. */
void incidents_step(struct agenda *agenda, bool is_ending)
{
	struct incident *first_ready = NULL;
	const GList *each, *next;

	for (each = pending.head; each; each = next) {
		struct incident *incident = each->data;

		next = each->next;
		if (prepare(incident, agenda, is_ending) && (!first_ready || incident->saver))
			first_ready = incident;
	}
	if (first_ready && first_ready->saver)
		go_on_saving(first_ready);
	else if (first_ready)
		begin_saving(first_ready);
	if (first_ready)
		await_time(agenda, 0);
	for (enum trigger trigger = 0; trigger < NR_TRIGGERS; trigger++) {
		if (is_ending || incidents_are_enough() || now_ns() >= quiet_until[trigger])
			tell_of_repeats(trigger);
		else if (nr_repeats[trigger])
			await_time(agenda, quiet_until[trigger]);
	}
}
