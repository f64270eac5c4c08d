// SPDX-License-Identifier: GPL-2.0
/* The keys that only sleeps, samples and gaps have. */
#include "json_decoder.h"

static __u32 decode_flags(struct json_object *names)
{
	__u32 flags = 0;

	for (size_t i = 0; i < json_length(names); i++) {
		size_t bit = index_in(sleep_flag_names, nr_sleep_flags,
				      json_string(json_element(names, i)));

		flags |= bit < nr_sleep_flags ? 1U << bit : 0;
	}
	return flags;
}

void decode_schedule(struct json_decoder *decoder, struct json_object *json, struct event *event)
{
	struct schedule *schedule = &decoder->scratch.schedule;
	size_t woken_by = index_in(waker_names, NR_WAKER_KINDS, json_text(json, "woken_by"));

	*schedule = (struct schedule){
		.watched_since = json_amount(json, "watched_ns"),
		.ran_since = json_amount(json, "ran_ns"),
		.throttled = json_amount(json, "throttled_ns"),
		.flags = decode_flags(json_at(json, "flags")),
		.woken_by = woken_by < NR_WAKER_KINDS ? woken_by : SYSBEAUTY_BY_NOBODY,
		.rival = decode_thread(decoder, json_at(json, "rival")),
		.job = harmless_text(decoder, json, "job"),
		.cpu.path = harmless_text(decoder, json, "cpu_cgroup"),
		.cpu.limit = harmless_text(decoder, json, "cpu_limit"),
		.memory.path = harmless_text(decoder, json, "memory_cgroup"),
		.memory.limit = harmless_text(decoder, json, "memory_limit"),
	};
	set_schedule(event, schedule, json_amount(json, "sleep_ns"));
}

void decode_gap(struct json_object *json, struct event *event)
{
	event->call.has_slept = true;
	event->call.asleep = json_amount(json, "sleep_ns");
	event->call.runnable = json_amount(json, "runqueue_ns");
	event->call.flags = json_is_true(json, "unfinished") ? SYSBEAUTY_CALL_RUNNING : 0;
}
