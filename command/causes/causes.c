// SPDX-License-Identifier: GPL-2.0
/* Asks the worker for causes, as far as the answers are not known and there is time. */
#include <sys/socket.h>

#include "base/signals.h"
#include "causes.h"
#include "kernel/instance.h"
#include "names/names.h"

#define PATIENCE_NS	(2 * NSEC_PER_SEC)
#define POLL_MS		100
/* The worker is not started again after it has hung or died this often. */
#define FAILURES_MAX	3
#define REMEMBERED_MAX	1024
/* When time is short, an answer serves later calls for this long, as a guess. */
#define STALE_NS	NSEC_PER_SEC
/* Looking may take this much time at once, and one part in TIME_DIVISOR in the long run. */
#define BURST_NS	(2 * NSEC_PER_SEC)
#define TIME_DIVISOR	20
#define TOO_MANY	"there were too many"

struct remembered {
	__u64 asked_at;
	char *text;
	bool is_likely;
	bool is_unexamined;
	bool is_unfinished;
};

struct allowance {
	__u64 spent;		/* what time has not yet paid back */
	__u64 updated_at;
};

static struct helper_process worker = { .channel = -1 };
static unsigned int nr_failures;
static __u64 nr_skipped, nr_unreachable;
static const char *why_skipped;	/* for the first of them */
static GHashTable *answers;	/* of struct remembered, by the question without its times */

/* Searches along a path have an allowance of their own, so that they crowd nothing else out. */
static struct allowance *allowance_for(int error, __u64 now)
{
	static struct allowance misses, others;
	struct allowance *allowance = error == ENOENT ? &misses : &others;

	allowance->spent -= MIN(allowance->spent, (now - allowance->updated_at) / TIME_DIVISOR);
	allowance->updated_at = now;
	return allowance;
}

static void stop_worker(void)
{
	stop_helper(&worker);
}

static bool start_worker(void)
{
	static bool stops_at_exit;
	int ends[2], opener;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return false;
	/* The opener holds the module, so the worker must exit before we unload that. */
	stops_at_exit = stops_at_exit || !atexit(stop_worker);
	opener = get_opener();
	worker = (struct helper_process){ fork(), ends[0] };
	if (!worker.pid)
		run_cause_worker(ends[1], opener);
	close(opener);
	close(ends[1]);
	return worker.pid > 0;
}

/* The module's ring is read ahead meanwhile, so that no event is lost for the wait. */
static bool exchange(const GByteArray *message, struct verdict *verdict)
{
	__u64 deadline = now_ns() + PATIENCE_NS;

	if (worker.channel < 0 && !start_worker())
		return false;
	if (send(worker.channel, message->data, message->len, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return false;
	while (!wait_for_helper(worker.channel, POLL_MS))
		if (now_ns() > deadline || is_in_a_hurry())
			return false;
	return recv(worker.channel, verdict, sizeof(*verdict), MSG_DONTWAIT) == sizeof(*verdict);
}

/* Returns the verdict's text, with the host's id for the process that it names. */
static char *text_of(const struct verdict *verdict)
{
	const char *mark = strchr(verdict->text, PID_MARK);

	if (!mark)
		return *verdict->text ? g_strdup(verdict->text) : NULL;
	return g_strdup_printf("%.*s%d%s", (int)(mark - verdict->text), verdict->text,
			       host_id(verdict->pid) ?: verdict->pid, mark + 1);
}

static void forget(void *remembered)
{
	g_free(((struct remembered *)remembered)->text);
	g_free(remembered);
}

/* Returns NULL if the worker has given no answer. */
static struct remembered *ask_worker(const GByteArray *message, GBytes *key,
				     struct allowance *allowance)
{
	struct remembered *answer;
	__u64 began = now_ns();
	struct verdict verdict;

	if (!exchange(message, &verdict)) {
		stop_worker();
		nr_failures++;
		return NULL;
	}
	allowance->spent += now_ns() - began;
	answer = g_new(struct remembered, 1);
	*answer = (struct remembered){
		began, text_of(&verdict), verdict.is_likely, verdict.is_unexamined,
		verdict.is_unfinished,
	};
	if (g_hash_table_size(answers) >= REMEMBERED_MAX)
		g_hash_table_remove_all(answers);
	g_hash_table_replace(answers, g_bytes_ref(key), answer);
	return answer;
}

static struct cause recall(const struct remembered *answer, const struct event *event)
{
	if (!answer || (answer->is_unfinished && !answer->text)) {
		nr_skipped++;
		why_skipped = why_skipped ?: is_in_a_hurry() ? "the run was interrupted" :
			      answer || nr_failures ? "a look took too long" : TOO_MANY;
		return (struct cause){};
	}
	nr_unreachable += answer->is_unexamined;
	return (struct cause){ answer->text,
			       answer->is_likely || answer->asked_at < end_of(event) };
}

/*
 * An answer that was sought after the call had ended is as good as a new one, so a burst of equal
 * failures costs one look.
 */
static struct cause answer_question(const GByteArray *message, const struct event *event)
{
	const size_t skipped = offsetof(struct question_head, context);
	const struct question_head *head = (const void *)message->data;
	GBytes *key = g_bytes_new(message->data + skipped, message->len - skipped);
	struct allowance *allowance = allowance_for(head->error, now_ns());
	const struct remembered *known = g_hash_table_lookup(answers, key);
	__u64 tolerance = allowance->spent > BURST_NS / 2 ? STALE_NS : 0;

	if (known && known->asked_at + tolerance < end_of(event))
		known = NULL;
	if (!known && allowance->spent < BURST_NS && nr_failures < FAILURES_MAX &&
	    !is_in_a_hurry())
		known = ask_worker(message, key, allowance);
	g_bytes_unref(key);
	return recall(known, event);
}

/* The module has recorded all that this needs, since the cgroup is often gone by now. */
static struct cause cause_of_death(const struct context *context)
{
	g_autofree char *cgroup = escaped(context->cgroup, IN_FUNCTION);
	g_autofree char *limit = size_text(context->facts.memory_max);
	static char *text;

	if (!context->facts.memory_max)
		return (struct cause){ .text = "of the OOM killer" };
	g_free(text);
	text = g_strdup_printf("of the OOM killer: memory.max of %s is %s",
			       *cgroup ? cgroup : "its cgroup", limit);
	return (struct cause){ text, context->facts.flags & SYSBEAUTY_CONTEXT_MACHINE_SHORT };
}

/* @event must have a context. The text of the cause lasts until the next call. */
struct cause cause_of(const struct event *event)
{
	static GByteArray *message;

	if (event->type == EVENT_EXIT)
		return cause_of_death(event->context);
	if (!message) {
		message = g_byte_array_new();
		answers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						(GDestroyNotify)g_bytes_unref, forget);
	}
	/* With follow=N the worker is traced too, and each look would lead to another. */
	if (!make_question(event, message) ||
	    (worker.pid && ((struct question_head *)(void *)message->data)->pid == worker.pid))
		return (struct cause){};
	return answer_question(message, event);
}

/*
 * Ends the worker, and warns of the calls for which no cause was sought. @unexamined is the
 * module's own count of those. Returns the total.
 */
__u64 causes_finish(__u64 unexamined)
{
	stop_worker();
	if (nr_skipped + unexamined)
		warn("no cause was sought for %llu failed calls, since %s", nr_skipped + unexamined,
		     why_skipped ?: TOO_MANY);
	if (nr_unreachable)
		warn("no cause could be sought for %llu failed calls, %s%s", nr_unreachable,
		     "whose namespace had ended, ",
		     "or whose path kept changing or led into FUSE or autofs");
	return unexamined + nr_skipped + nr_unreachable;
}
