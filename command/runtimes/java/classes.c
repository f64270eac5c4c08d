// SPDX-License-Identifier: GPL-2.0
/* Classes and methods: their names, their lines and their fields. */
#include "java.h"

#define LINES_MAX		65536
#define FIELDS_MAX		4096
#define LONG_LINE_ENTRY		0xff
/* Before 21, a field is six shorts. Its offset is in the last two, above a tag. */
enum { FIELD_NAME = 1, FIELD_OFFSET = 4, FIELD_SHORTS = 6 };
#define FIELD_TAG_BITS		2
/* From 21, each of these flags of a field adds a number to its entry. */
#define FLAGS_WITH_A_NUMBER	0x15

struct method {
	const char *function, *file;
	__u64 lines;		/* or 0 */
	bool is_hidden;
};

/*
 * Reads a number in HotSpot's UNSIGNED5 coding, and advances *@at. A byte of 192 or more is not the
 * last. From 20, no byte is 0, so each counts one less.
 */
__u32 java_next_number(struct java *java, __u64 *at)
{
	__u32 sum = 0, byte = 192;

	for (int i = 0; i < 5 && byte >= 192; i++) {
		byte = byte_at(java->memory, (*at)++);
		sum += (byte - (java->major >= 20)) << 6 * i;
	}
	return sum;
}

static long next_signed(struct java *java, __u64 *at)
{
	__u32 number = java_next_number(java, at);

	return number & 1 ? -(long)(number >> 1) - 1 : number >> 1;
}

/* Returns NULL if it cannot be read, or is empty. */
char *java_symbol(struct java *java, __u64 symbol)
{
	size_t len = short_at(java->memory, symbol + java->vm.symbol_length);

	return len ? string_at(java->memory, symbol + java->vm.symbol_body,
			       MIN(len, SOURCE_NAME_MAX)) : NULL;
}

static char *constant_of(struct java *java, __u64 pool, __u32 index)
{
	__u64 entry = pool + java->vm.pool_size + index * WORD;

	return index ? java_symbol(java, word_at(java->memory, entry)) : NULL;
}

/* Returns the name as the language spells it, or NULL. */
char *java_class_name(struct java *java, __u64 class)
{
	char *name = java_symbol(java, word_at(java->memory, class + java->vm.class_name));

	return name ? g_strdelimit(name, "/", '.') : NULL;
}

__u64 java_bytecodes_of(struct java *java, __u64 method)
{
	return word_at(java->memory, method + java->vm.method_body) + java->vm.body_size;
}

static struct method *read_method(struct java *java, __u64 address)
{
	g_autofree char *class = NULL;
	g_autofree char *name = NULL;
	struct memory *memory = java->memory;
	const struct vm *vm = &java->vm;
	__u64 body = word_at(memory, address + vm->method_body);
	__u64 pool = word_at(memory, body + vm->body_pool);
	struct method *method = g_new0(struct method, 1);
	struct target *target = java->runtime.target;

	class = java_class_name(java, word_at(memory, pool + vm->pool_class));
	name = constant_of(java, pool, short_at(memory, body + vm->body_name));
	if (!class || !name)
		return method;
	method->function = keep_string(target, g_strconcat(class, ".", name, NULL));
	method->file = keep_string(target, constant_of(java, pool,
						       short_at(memory, pool + vm->pool_file)));
	if (short_at(memory, body + vm->body_flags) & vm->has_lines)
		method->lines = body + vm->body_size + short_at(memory, body + vm->body_code_size);
	/* The JVM generates these, and leaves them out of an exception's stack trace. */
	method->is_hidden = strstr(class, "$$Lambda") ||
			    (after(class, "java.lang.invoke.") &&
			     (strstr(class, "LambdaForm$") || ends_with(class, "$Holder")));
	return method;
}

/* The table's entries need not be in order. A line begins at an index into the bytecodes. */
static unsigned int line_of(struct java *java, __u64 at, long bci)
{
	long start = 0, line = 0, best_start = -1, best_line = 0;

	for (int i = 0; i < LINES_MAX && best_start != bci; i++) {
		__u8 entry = byte_at(java->memory, at++);

		if (!entry)
			break;
		start += entry == LONG_LINE_ENTRY ? next_signed(java, &at) : entry >> 3;
		line += entry == LONG_LINE_ENTRY ? next_signed(java, &at) : entry & 7;
		if (start <= bci && start >= best_start) {
			best_start = start;
			best_line = line;
		}
	}
	return CLAMP(best_line, 0, INT_MAX);
}

/* Adds a frame for the Method at @address. Returns false if the stack has to end there. */
bool java_add_method(struct java *java, __u64 address, long bci, struct source_stack *stack)
{
	struct method *method = g_hash_table_lookup(java->methods, GSIZE_TO_POINTER(address));

	if (!method) {
		method = read_method(java, address);
		g_hash_table_insert(java->methods, GSIZE_TO_POINTER(address), method);
	}
	return method->is_hidden || add_source_frame(stack, (struct source_frame){
		.function = method->function, .file = method->file,
		.line = method->lines ? line_of(java, method->lines, MAX(bci, 0)) : 0,
	});
}

static bool is_constant(struct java *java, __u64 pool, __u32 index, const char *text)
{
	g_autofree char *constant = constant_of(java, pool, index);

	return is(constant, text);
}

static __u32 offset_in_array(struct java *java, __u64 class, __u64 pool, const char *name)
{
	struct memory *memory = java->memory;
	__u64 field = word_at(memory, class + java->vm.class_fields) + java->vm.array_of_shorts;
	size_t count = short_at(memory, class + java->vm.class_nr_fields);

	for (size_t i = 0; i < count; i++, field += FIELD_SHORTS * sizeof(__u16))
		if (is_constant(java, pool, short_at(memory, field + FIELD_NAME * sizeof(__u16)),
				name))
			return (__u32)int_at(memory, field + FIELD_OFFSET * sizeof(__u16)) >>
			       FIELD_TAG_BITS;
	return 0;
}

/* The stream has two counts, and then a name, a type, an offset and two sets of flags for each. */
static __u32 offset_in_stream(struct java *java, __u64 class, __u64 pool, const char *name)
{
	__u64 at = word_at(java->memory, class + java->vm.class_field_stream) +
		   java->vm.array_of_bytes;
	size_t count = java_next_number(java, &at);

	java_next_number(java, &at);
	for (size_t i = 0; i < MIN(count, FIELDS_MAX); i++) {
		__u32 numbers[5];

		for (size_t j = 0; j < ARRAY_SIZE(numbers); j++)
			numbers[j] = java_next_number(java, &at);
		if (is_constant(java, pool, numbers[0], name))
			return numbers[2];
		for (int more = __builtin_popcount(numbers[4] & FLAGS_WITH_A_NUMBER); more--;)
			java_next_number(java, &at);
	}
	return 0;
}

/* Returns the offset of a field that @class itself declares, or 0. */
__u32 java_offset_of_field(struct java *java, __u64 class, const char *name)
{
	__u64 pool = word_at(java->memory, class + java->vm.class_pool);

	return java->vm.class_field_stream == ABSENT ? offset_in_array(java, class, pool, name) :
						       offset_in_stream(java, class, pool, name);
}
