// SPDX-License-Identifier: GPL-2.0
/* Tries the rules in order. Where several fit, the earlier one is what the kernel meets first. */
#include "inquiry.h"

/* An inquiry is tried this often if the files or the processes change under it. */
#define TRIES	3

static const struct rule *const lists[] = {
	lookup_rules, exec_rules, file_rules, mount_rules, space_rules, socket_rules, lock_rules,
	resource_rules, privilege_rules, last_rules,
};

static bool applies(const struct rule *rule, int error, enum family family)
{
	return rule->error == error && rule->families & family;
}

bool has_rules(int error, enum family family)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct rule *rule = lists[i]; rule->check; rule++)
			if (applies(rule, error, family))
				return true;
	return false;
}

static bool try_rules(struct inquiry *inquiry)
{
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct rule *rule = lists[i]; rule->check; rule++) {
			inquiry->verdict->is_likely = false;
			if (applies(rule, inquiry->call->error, inquiry->call->family) &&
			    rule->check(inquiry))
				return true;
		}
	}
	return false;
}

/* access() judges by the real ids, and leaves capabilities only to root. */
static void use_real_ids(struct sysbeauty_context *context)
{
	context->fsuid = context->uid;
	context->fsgid = context->gid;
	if (context->uid != (context->flags & SYSBEAUTY_CONTEXT_USER_NS ? context->uids->host : 0))
		context->capabilities = 0;
}

/* Works on a copy of the inquiry. Returns false if the verdict cannot be trusted. */
static bool try_once(struct inquiry inquiry)
{
	*inquiry.verdict = (struct verdict){};
	inquiry.memory = g_ptr_array_new_with_free_func(g_free);
	if (try_rules(&inquiry))
		inquiry.verdict->is_unexamined = false;
	g_clear_pointer(&inquiry.mounts, g_array_unref);
	g_clear_pointer(&inquiry.our_mounts, g_array_unref);
	g_ptr_array_unref(inquiry.memory);
	return !inquiry.is_spoiled;
}

/* This can block for as long as a file system does. @opener is an fd from get_opener(). */
void find_cause(const struct question_head *head, struct strings strings, int opener,
		struct verdict *verdict)
{
	struct sysbeauty_context context = head->context;
	struct inquiry inquiry = {
		.call = head, .context = &context, .opener = opener, .verdict = verdict,
		.began = now_ns(),
	};

	for (size_t i = 0; i < ARRAY_SIZE(inquiry.paths); i++) {
		inquiry.directories[i] = next_string(&strings);
		inquiry.paths[i] = next_string(&strings);
	}
	inquiry.address = next_string(&strings);
	inquiry.cgroup = next_string(&strings);
	if (head->family == TESTS && !(head->flags & AT_EACCESS))
		use_real_ids(&context);
	for (int i = 0; i < TRIES; i++) {
		inquiry.is_repeated = i;
		if (try_once(inquiry))
			return;
	}
	*verdict = (struct verdict){ .is_unexamined = true };
}
