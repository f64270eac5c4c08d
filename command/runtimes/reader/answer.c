// SPDX-License-Identifier: GPL-2.0
/* Passes each question to the plug-in that it is for. */
#include "reader.h"

/* This is enough for a million goroutines, and takes some seconds. */
#define READS_MAX	200000000
#define CODE_READS_MAX	10000

static const struct runtime_type *const types[] = { &python_runtime, &java_runtime, &go_runtime };

void session_init(struct session *session, struct memory *memory, const char *maps)
{
	*session = (struct session){
		.last_accounts = g_hash_table_new(NULL, NULL), .reads_max = READS_MAX,
	};
	target_init(&session->target, memory, maps);
}

void session_release(struct session *session)
{
	if (session->runtime)
		session->type->destroy(session->runtime);
	g_hash_table_unref(session->last_accounts);
	target_release(&session->target);
}

static void put_table(struct session *session)
{
	g_autofree char *text = NULL;
	struct sysbeauty_interpreter table;

	session->type->describe_frames(session->runtime, &table);
	text = g_base64_encode((const guchar *)&table, sizeof(table));
	json_put_text("table", text);
}

static void attach(struct session *session, bool is_thorough)
{
	for (size_t i = 0; i < ARRAY_SIZE(types) && !session->runtime; i++) {
		session->type = types[i];
		if (is_thorough || !types[i]->is_costly_to_recognise)
			session->runtime = types[i]->recognise(&session->target);
	}
	if (!session->runtime)
		return;
	json_put_number("language", session->type->language);
	json_put_text("version", session->runtime->version);
	json_put_bool("known", session->runtime->is_known);
	if (session->runtime->is_known && session->type->describe_frames)
		put_table(session);
}

static void name_address(struct session *session, __u64 address)
{
	struct source_stack stack = {}, again = {};

	session->type->name_address(session->runtime, address, &stack);
	forget_memory(session->target.memory);
	session->type->name_address(session->runtime, address, &again);
	if (are_same_stacks(&stack, &again))
		put_source_stack(&stack);
}

void answer_about_process(struct session *session, struct json_object *question)
{
	const char *ask = json_text(question, "ask");

	session->target.memory->reads_left = session->reads_max;
	forget_memory(session->target.memory);
	if (is(ask, "attach"))
		attach(session, json_is_true(question, "thorough"));
	else if (!session->runtime || !session->runtime->is_known)
		return;
	else if (is(ask, "threads"))
		put_accounts(session, question);
	else if (is(ask, "address") && session->type->name_address)
		name_address(session, json_number(question, "address"));
}

void answer_about_code(struct json_object *question)
{
	g_autofree guchar *bytes = NULL;
	struct source_stack stack = {};
	struct pieces pieces;
	struct target target;
	size_t size;

	bytes = g_base64_decode(json_text(question, "pieces") ?: "", &size);
	pieces_init(&pieces, bytes, size);
	pieces.memory.reads_left = CODE_READS_MAX;
	target_init(&target, &pieces.memory, "");
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i]->name_copied_frame &&
		    types[i]->language == json_number(question, "language"))
			types[i]->name_copied_frame(&target, json_number(question, "layout"),
						    pieces.first,
						    (__s32)json_number(question, "position"),
						    &stack);
	put_source_stack(&stack);
	target_release(&target);
	pieces_release(&pieces);
}
