// SPDX-License-Identifier: GPL-2.0
/* Facts that JSON has only in its display text, and those that release 0.1 did not record. */
#include "config/words.h"
#include "events/futex.h"
#include "json_decoder.h"

#define OPERATION_MAX	64

/* The operation is the first word of an argument, unless the module had only a number for it. */
static const struct name *operation_in(const char *argument)
{
	char name[OPERATION_MAX + 1];

	if (!argument || !g_ascii_isupper(*argument))
		return NULL;
	g_strlcpy(name, argument, MIN(strcspn(argument, "|( ") + 1, sizeof(name)));
	return is_plain_ascii(name, strlen(name)) ? name_of(name) : NULL;
}

/* @text begins with 0xADDRESS, 0xADDRESS<SYMBOL> or 0xADDRESS<SYMBOL+0xOFFSET>. */
static void add_futex(struct json_decoder *decoder, struct call *call, const char *text)
{
	const char *symbol = after(text + strcspn(text, "<, "), "<");
	struct futex futex = { .address = strtoull(text, NULL, 16) };

	if (symbol) {
		char *name = g_strndup(symbol, strcspn(symbol, ">"));
		char *offset = g_strrstr(name, "+0x");

		if (offset) {
			futex.offset = strtoull(offset + 1, NULL, 16);
			*offset = '\0';
		}
		futex.symbol = scratch_own(&decoder->scratch, name);
	}
	call->futexes = scratch_append(decoder->scratch.futexes, &call->nr_futexes, &futex);
}

static void recover_futexes(struct json_decoder *decoder, struct json_object *args,
			    struct call *call)
{
	const char *first = harmless_text(decoder, args, "uaddr");
	const char *second = harmless_text(decoder, args, "uaddr2");
	const char *list = harmless_text(decoder, args, "waiters");

	if (first)
		add_futex(decoder, call, first);
	if (first && second)
		add_futex(decoder, call, second);
	for (const char *at = list; at && (at = after(strstr(at, "uaddr: "), "uaddr: "));)
		add_futex(decoder, call, at);
	/* restart_syscall() shows no arguments. */
	if (!first && !list && !(call->flags & SYSBEAUTY_CALL_NO_REGISTERS))
		call->futexes = scratch_append(decoder->scratch.futexes, &call->nr_futexes,
					       &(struct futex){ .address = call->registers[0] });
}

static long long member_in(const char *text, const char *key)
{
	return strtoll(after(strstr(text, key), key) ?: "0", NULL, 10);
}

/* The names may lack their prefixes. */
static void recover_file_lock(struct json_decoder *decoder, const char *text, struct call *call)
{
	if (!text || !strstr(text, "l_type: "))
		return;
	decoder->scratch.file_lock = (struct sysbeauty_file_lock){
		.start = member_in(text, "l_start: "), .len = member_in(text, "l_len: "),
		.type = strstr(text, "RDLCK") ? F_RDLCK : strstr(text, "WRLCK") ? F_WRLCK : F_UNLCK,
		.whence = strstr(text, "CUR") ? SEEK_CUR :
			  strstr(text, "END") ? SEEK_END : SEEK_SET,
	};
	call->file_lock = &decoder->scratch.file_lock;
}

static bool makes_a_thread(struct json_object *args)
{
	return strstr(json_text(args, "clone_flags") ?: json_text(args, "uargs") ?: "",
		      "CLONE_THREAD");
}

/* Returns the host's id of the process that a fork has started, or 0. */
static pid_t child_in(struct json_object *json, const struct call *call)
{
	const char *host = after(strstr(json_text(json, "result") ?: "", ", host "), ", host ");

	if (call->result <= 0 || makes_a_thread(json_at(json, "args")))
		return 0;
	return (pid_t)(host ? strtol(host, NULL, 10) : call->result);
}

/* Release 0.1 has only the note, and knew wakers only within a process. */
static void infer_waker(struct json_decoder *decoder, struct json_object *json, struct event *event)
{
	const char *note = note_in(decoder, json, "woken by ");
	const char *slash = note ? strrchr(note, '/') : NULL;
	const char *comm;

	if (!slash)
		return;
	comm = scratch_own(&decoder->scratch, g_strndup(note, slash - note));
	decoder->scratch.waker = (struct party){
		thread_named(event->thread.pid, (pid_t)strtol(slash + 1, NULL, 10), comm),
		SYSBEAUTY_PARTY_INFERRED, end_of(event),
	};
	event->call.waker = &decoder->scratch.waker;
}

/* Release 0.1 does not say whether a wait slept, but its result mostly tells. */
static bool seems_to_have_waited(const struct call *call)
{
	enum futex_role role = futex_role(call);

	if (!is_timed(call) || (role != FUTEX_ROLE_WAITS && role != FUTEX_ROLE_LOCKS))
		return false;
	if (!call->error)
		return role == FUTEX_ROLE_WAITS || call->waker;
	return is_among(call->error->text, "ETIMEDOUT EINTR") ||
	       after(call->error->text, "ERESTART");
}

void recover_facts(struct json_decoder *decoder, struct json_object *json, struct event *event)
{
	struct json_object *args = json_at(json, "args");
	struct call *call = &event->call;

	switch (call->name->id) {
	case CALL_futex:
	case CALL_futex_time64:
		call->operation = operation_in(json_text(args, "op"));
		break;
	case CALL_ioctl:
		call->operation = operation_in(json_text(args, "cmd"));
		break;
	case CALL_fcntl:
	case CALL_fcntl64:
		recover_file_lock(decoder, json_text(args, "arg"), call);
		break;
	case CALL_restart_syscall:
		call->resumed = name_of(note_in(decoder, json, "resuming "));
		break;
	case CALL_fork:
	case CALL_vfork:
	case CALL_clone:
	case CALL_clone3:
		call->child = child_in(json, call);
		break;
	default:
		break;
	}
	if (note_in(decoder, json, "32-bit"))
		call->flags |= SYSBEAUTY_CALL_32BIT;
	if (!call->waker)
		infer_waker(decoder, json, event);
	if (call->flags & SYSBEAUTY_CALL_MAY_LACK_SLEEPS && !call->has_waited &&
	    seems_to_have_waited(call)) {
		call->flags |= SYSBEAUTY_CALL_WAIT_INFERRED;
		call->has_waited = true;
		call->waited = event->duration;
	}
	if (decoder->details & DETAIL_FUTEXES && (call->resumed ?: call->name)->classes & SB_FUTEX)
		recover_futexes(decoder, args, call);
	if (decoder->details & DETAIL_FILES) {
		recover_files(decoder, json, call);
		recover_compared(decoder, args, call);
	}
}

/* For a sleep, which cannot be classified without its futexes and its files. */
void recover_waited_on(struct json_decoder *decoder, struct json_object *json, struct call *call)
{
	if (call->name && call->name->classes & SB_FUTEX)
		recover_futexes(decoder, json_at(json, "args"), call);
	recover_files(decoder, json, call);
}
