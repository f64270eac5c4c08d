// SPDX-License-Identifier: GPL-2.0
/* The paths filter. It is tested at exit, when results and late strings are known. */
#include <linux/fcntl.h>
#include <linux/in.h>
#include <linux/percpu.h>
#include <net/ipv6.h>

#include "base/memory.h"
#include "capture/path_text.h"
#include "decode/common/common.h"
#include "filter.h"

#define IPV4_COST	300
#define IPV6_COST	3000

/* glob_match() needs a terminated string: at most a directory, a slash and a path. */
struct buffer {
	char text[2 * PATH_MAX + SB_OUT_SLACK];
};

struct rule {
	struct buffer __percpu *buffers;
	bool has_unrooted;	/* an entry could match what does not begin with a slash */
	bool has_dots;		/* an entry has "..", and so means a path as it is given */
};

/* One call before the filter. */
struct trial {
	const struct sb_list *list;
	const struct rule *rule;
	struct sb_view *view;
	char *text;
	struct sb_verdict verdict;
};

static void free_rule(const void *memory)
{
	const struct rule *rule = memory;

	free_percpu(rule->buffers);
	sb_free(rule);
}

/* An absolute path with no glob stands for every spelling of itself. */
static void compile(struct rule *rule, struct sb_entry *entry)
{
	char *word = (char *)entry->word, *text = raw_cpu_ptr(rule->buffers)->text;
	size_t len;

	rule->has_unrooted |= *word != '/';
	if (*word == '/' && !entry->is_glob) {
		len = sb_join_path(text, (struct sb_text){}, (struct sb_text){ word, entry->len });
		memcpy(word, text, len);
		word[len] = '\0';
		sb_entry_init(entry, word, entry->negated);
	}
	rule->has_dots |= !!strstr(word, "..");
}

int sb_filter_set_paths(struct sb_filter *filter, struct sb_list *list)
{
	struct sb_entry *entry;

	if (list->count) {
		struct rule *rule = sb_list_alloc_rule(list, sizeof(*rule));

		if (!rule)
			return -ENOMEM;
		list->free_rule = free_rule;
		rule->buffers = alloc_percpu(struct buffer);
		if (!rule->buffers)
			return -ENOMEM;
		sb_for_each_entry(entry, list)
			compile(rule, entry);
	}
	rcu_assign_pointer(filter->paths, list->count ? list : NULL);
	return 0;
}

static bool afford(struct trial *trial, long cost)
{
	bool afforded = sb_afford(&trial->view->work, cost, SB_UNTIL_PATHS);

	trial->verdict.unsure |= !afforded;
	return afforded;
}

/* The first @len bytes of the buffer. */
static void try_buffer(struct trial *trial, size_t len)
{
	const struct sb_subject subject = { trial->text, len, &trial->view->work, SB_UNTIL_PATHS };

	trial->text[len] = '\0';
	sb_list_try(trial->list, &subject, &trial->verdict);
}

static void try_text(struct trial *trial, struct sb_text text)
{
	if (afford(trial, text.len)) {
		memcpy(trial->text, text.chars, text.len);
		try_buffer(trial, text.len);
	}
}

static bool has_dots(struct sb_text path)
{
	size_t i;

	for (i = 2; i < path.len; i++)
		if (path.chars[i] == '.' && path.chars[i - 1] == '.' && path.chars[i - 2] == '/' &&
		    (i + 1 == path.len || path.chars[i + 1] == '/'))
			return true;
	return false;
}

/* In its one spelling, from @dir if it is relative, and then as it was given. */
static void try_path(struct trial *trial, const struct sb_fact *dir, struct sb_text path)
{
	bool is_absolute = sb_is_absolute(path), is_plain = false;
	struct sb_text start = {};
	size_t len;

	if (!is_absolute && dir && sb_file_of(dir)->kind == SB_FILE_PATH) {
		trial->verdict.unsure |= dir->cut;
		start = sb_file_name(dir);
	}
	if (!afford(trial, SB_JOIN_COST(start, path) + 6 * path.len))
		return;
	if (is_absolute || sb_is_absolute(start)) {
		len = sb_join_path(trial->text, start, path);
		is_plain = is_absolute && len == path.len;
		try_buffer(trial, len);
	}
	/* /a/../b is not under /a. */
	if (!is_plain && (!is_absolute || trial->rule->has_dots || !has_dots(path)))
		try_text(trial, path);
}

/* As lines show it: 127.0.0.1:80 or [::1]:80. */
static void try_inet(struct trial *trial, int family, const u8 *address, u16 port)
{
	struct sb_out out = { trial->text, trial->text + PATH_MAX };

	if (!trial->rule->has_unrooted || !afford(trial, family == AF_INET ? IPV4_COST : IPV6_COST))
		return;
	sb_put_endpoint(&out, family, address, port);
	try_buffer(trial, out.pos - trial->text);
	if (family == AF_INET6 && ipv6_addr_v4mapped((const struct in6_addr *)address))
		try_inet(trial, AF_INET, address + 12, port);
}

/* A path, or an abstract name as @name. */
static void try_unix(struct trial *trial, const struct sb_fact *dir, const char *name, size_t len)
{
	if (!len || !afford(trial, 6 * len))
		return;
	if (*name) {
		try_path(trial, dir, (struct sb_text){ name, strnlen(name, len) });
		return;
	}
	memcpy(trial->text, name, len);
	trial->text[0] = '@';
	try_buffer(trial, strnlen(trial->text, len));
}

static void try_socket(struct trial *trial, const struct sb_socket *socket)
{
	enum sb_end end;

	for (end = SB_LOCAL; end <= SB_REMOTE; end++) {
		const char *name = socket->names + sb_end_offset(socket, end);

		if (socket->family == AF_UNIX)
			try_unix(trial, NULL, name, socket->name_len[end]);
		else if (socket->port[end])
			try_inet(trial, socket->family, name, socket->port[end]);
	}
}

static void try_sockaddr(struct trial *trial, const struct sb_fact *fact)
{
	const struct sockaddr_in6 *in6 = (const void *)fact->data;
	const struct sockaddr_un *un = (const void *)fact->data;
	const struct sockaddr_in *in = (const void *)fact->data;
	const struct sb_fact *cwd = NULL;

	if (un->sun_family == AF_UNIX && fact->len > sizeof(un->sun_family)) {
		if (!(fact->slot & SB_OUTPUT) && un->sun_path[0] && un->sun_path[0] != '/')
			cwd = sb_first_fact(trial->view, SB_FACT_CWD);
		try_unix(trial, cwd, fact->data + sizeof(un->sun_family),
			 fact->len - sizeof(un->sun_family));
	} else if (in->sin_family == AF_INET && fact->len >= offsetofend(typeof(*in), sin_addr)) {
		try_inet(trial, AF_INET, (const u8 *)&in->sin_addr, ntohs(in->sin_port));
	} else if (in6->sin6_family == AF_INET6 &&
		   fact->len >= offsetofend(typeof(*in6), sin6_addr)) {
		try_inet(trial, AF_INET6, in6->sin6_addr.s6_addr, ntohs(in6->sin6_port));
	}
}

static void try_file(struct trial *trial, const struct sb_fact *fact)
{
	const struct sb_file *file = sb_file_of(fact);
	struct sb_text name = sb_file_name(fact);

	if (fact->cut) {
		trial->verdict.unsure = true;
	} else if (file->kind == SB_FILE_SOCKET) {
		try_socket(trial, (const struct sb_socket *)file->name);
	} else if (file->kind == SB_FILE_PATH && afford(trial, name.len)) {
		memcpy(trial->text, name.chars, name.len);
		try_buffer(trial, name.len);
		if (file->is_deleted) {
			memcpy(trial->text + name.len, SB_DELETED, strlen(SB_DELETED));
			try_buffer(trial, name.len + strlen(SB_DELETED));
		}
	}
}

static void try_string(struct trial *trial, const struct sb_fact *fact)
{
	struct sb_view *view = trial->view;
	const struct sb_fact *dir = NULL;
	const struct sb_type *type;

	if (fact->slot >= SB_NR_ARGS)
		return;
	type = sb_open_slot(view, sb_syscalls[view->call->id].row, fact->slot);
	if (!type || !(type->flags & SB_PATH))
		return;
	if (type != &sb_link_target && !sb_is_absolute(sb_text_of(fact)))
		dir = sb_directory_of(view, fact->slot);
	trial->verdict.unsure |= fact->cut;
	try_path(trial, dir, sb_text_of(fact));
}

static void try_fact(struct trial *trial, const struct sb_fact *fact)
{
	switch (fact->kind) {
	case SB_FACT_FILE:
	case SB_FACT_BOUND:
	case SB_FACT_PROGRAM:
		/* The working directory counts only as the start of a path. */
		if (fact->key != AT_FDCWD)
			try_file(trial, fact);
		break;
	case SB_FACT_STRING:
		try_string(trial, fact);
		break;
	case SB_FACT_SOCKADDR:
		try_sockaddr(trial, fact);
		break;
	}
}

/* @lost_files is whether this run of a probe has left some out. */
struct sb_verdict sb_paths_judge(const struct sb_list *paths, struct sb_view *view, bool lost_files)
{
	struct trial trial = { .list = paths, .rule = paths->rule, .view = view };
	const struct sb_fact *fact, *judged = NULL;

	lockdep_assert_preemption_disabled();
	trial.text = this_cpu_ptr(trial.rule->buffers)->text;
	if (view->call->flags & SB_CALL_FEW_FILES) {
		trial.verdict.unsure = true;
		sb_for_each_fact(fact, view)
			judged = sb_fact_is(fact, SB_FACT_VERDICT, view) ? fact : judged;
	}
	if (judged)
		trial.verdict = *(const struct sb_verdict *)judged->data;
	trial.verdict.unsure |= lost_files;
	sb_for_each_fact(fact, view) {
		if (sb_verdict_is_final(trial.verdict, paths) || !afford(&trial, 80))
			break;
		if (!judged || fact > judged)
			try_fact(&trial, fact);
	}
	return trial.verdict;
}
