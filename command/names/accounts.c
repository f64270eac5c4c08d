// SPDX-License-Identifier: GPL-2.0
/* Makes typed values of the reader's answers. It is not trusted, so their text is escaped again. */
#include "languages.h"
#include "runtimes/runtime.h"

/* Returns a harmless copy of @value, or NULL if that is not a string. */
char *text_in_answer(struct json_object *value)
{
	const char *text = json_string(value);

	return text ? made_harmless(text, strlen(text)) : NULL;
}

/* Returns a reference to a stack of the "frames" in @json, or NULL if it has none. */
struct stack *stack_in_answer(struct json_object *json, enum sysbeauty_language language)
{
	struct json_object *list = json_at(json, "frames");
	size_t count = MIN(json_length(list), SOURCE_FRAMES_MAX);
	struct frame frames[SOURCE_FRAMES_MAX];
	struct stack *stack;

	for (size_t i = 0; i < count; i++) {
		struct json_object *each = json_element(list, i);

		frames[i] = (struct frame){
			.function = text_in_answer(json_at(each, "function")),
			.file = text_in_answer(json_at(each, "file")),
			.line = json_has(each, "file") ? (unsigned int)json_amount(each, "line") :
							 0,
			.language = language,
			.is_entry = json_is_true(each, "entry"),
		};
	}
	stack = count ? stack_of(frames, count, (struct stack_traits){
		.is_cut = json_is_true(json, "cut"), .has_names = true,
	}) : NULL;
	for (size_t i = 0; i < count; i++) {
		g_free((char *)frames[i].function);
		g_free((char *)frames[i].file);
	}
	return stack;
}

/* @json is an element of "threads". */
struct account *account_in(struct json_object *json, enum sysbeauty_language language)
{
	struct account *account = g_rc_box_new(struct account);
	struct json_object *lock = json_at(json, "lock");

	*account = (struct account){
		.name = text_in_answer(json_at(json, "name")),
		.stack = stack_in_answer(json, language),
		.has_lock = lock,
		.lock = {
			.address = strtoull(json_text(lock, "address") ?: "0", NULL, 16),
			.kind = json_amount(lock, "kind") % NR_LOCK_KINDS,
			.retries = json_is_true(lock, "retries"),
			.what = text_in_answer(json_at(lock, "what")),
			.class = text_in_answer(json_at(lock, "class")),
		},
		.owner = (pid_t)json_number(lock, "owner"),
		.absent_owner = text_in_answer(json_at(lock, "absent_owner")),
		.is_timed = json_is_true(lock, "timed"),
	};
	return account;
}

static void clear_account(void *pointer)
{
	struct account *account = pointer;

	g_free(account->name);
	stack_unref(account->stack);
	g_free((char *)account->lock.what);
	g_free((char *)account->lock.class);
	g_free(account->absent_owner);
}

/* @account may be NULL. */
void account_unref(void *account)
{
	if (account)
		g_rc_box_release_full(account, clear_account);
}
