// SPDX-License-Identifier: GPL-2.0
/*
 * Names the frames of an interpreter that the module has copied. The module hands over each code
 * object once, so a frame can be named after its code has been freed or its process has exited.
 */
#include "kernel/instance.h"
#include "languages.h"

#define CODES_SIZE_MAX	(64 << 20)
/* What a code object and a named position cost beyond their bytes, roughly. */
#define ENTRY_SIZE	512
#define ANSWER_SECONDS	5
#define FAILURES_MAX	8
#define QUESTION \
	"{\"ask\":\"code\",\"language\":%u,\"layout\":%u,\"position\":%d,\"pieces\":\"%s\"}"

struct code {
	__u32 layout;
	GBytes *pieces;
	GHashTable *positions;	/* the stack of at most one frame that each gives, or NULL */
};

/* When @newer has grown too large, it becomes @older, so calls that are under way keep names. */
static GHashTable *newer, *older;
static size_t newer_size;
static unsigned int nr_failures;

static void destroy_code(void *pointer)
{
	struct code *code = pointer;

	g_bytes_unref(code->pieces);
	g_hash_table_unref(code->positions);
	g_free(code);
}

static void add_code(const struct sysbeauty_code *header, const char *pieces)
{
	struct code *code = g_new(struct code, 1);

	*code = (struct code){
		header->layout, g_bytes_new(pieces, header->size),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)stack_unref),
	};
	g_hash_table_replace(newer, GSIZE_TO_POINTER(header->id), code);
	newer_size += header->size + ENTRY_SIZE;
}

/* Call it now and then, since the module has room for only so many. */
void fetch_copied_code(void)
{
	static char bytes[SYSBEAUTY_CODES_SIZE];
	bool starts_anew = newer_size > CODES_SIZE_MAX;
	size_t size = fetch_codes(bytes, starts_anew);
	struct sysbeauty_code header;

	if (starts_anew) {
		g_clear_pointer(&older, g_hash_table_unref);
		older = g_steal_pointer(&newer);
		newer_size = 0;
	}
	newer = newer ?: g_hash_table_new_full(NULL, NULL, NULL, destroy_code);
	for (size_t at = 0; at < size; at += sizeof(header) + header.size) {
		memcpy(&header, bytes + at, sizeof(header));
		add_code(&header, bytes + at + sizeof(header));
	}
}

static struct code *code_with(__u64 id)
{
	struct code *code = newer ? g_hash_table_lookup(newer, GSIZE_TO_POINTER(id)) : NULL;

	return code || !older ? code : g_hash_table_lookup(older, GSIZE_TO_POINTER(id));
}

/* Returns false if the frame has no name. One that the interpreter hides gives a NULL stack. */
static bool ask_about(const struct code *code, const struct frame *copied, struct stack **stack)
{
	g_autofree char *pieces = g_base64_encode(g_bytes_get_data(code->pieces, NULL),
						  g_bytes_get_size(code->pieces));
	g_autofree char *question = g_strdup_printf(QUESTION, copied->language, code->layout,
						    (int)copied->offset, pieces);
	struct json_object *answer = ask_reader(0, question, NULL, ANSWER_SECONDS);
	bool is_named = answer && !json_is_true(answer, "cut");

	nr_failures += !answer;
	*stack = is_named ? stack_in_answer(answer, copied->language) : NULL;
	json_object_put(answer);
	return is_named;
}

/*
 * Appends the named frame to @frames. It is valid until the next fetch. Returns false, and appends
 * a frame without a name, if its code is not known.
 */
bool name_copied_frame(const struct frame *copied, GArray *frames)
{
	struct frame frame = { .language = copied->language };
	struct code *code = code_with(copied->address);
	void *position = GSIZE_TO_POINTER(copied->offset);
	struct stack *stack = NULL;
	bool is_named = code && g_hash_table_lookup_extended(code->positions, position, NULL,
							     (void **)&stack);

	if (code && !is_named && nr_failures < FAILURES_MAX && ask_about(code, copied, &stack)) {
		g_hash_table_insert(code->positions, position, stack);
		newer_size += ENTRY_SIZE;
		is_named = true;
	}
	if (stack)
		frame = g_array_index(stack->named, struct frame, 0);
	frame.is_entry = copied->is_entry;
	if (stack || !is_named)
		g_array_append_val(frames, frame);
	return is_named;
}
