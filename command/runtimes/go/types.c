// SPDX-License-Identifier: GPL-2.0
/* Finds the offsets of the runtime's fields in the descriptions that reflection uses. */
#include "go.h"

/* A name is a byte of flags, its length, and its text. Only a goroutine has this field. */
#define UNIQUE_FIELD	"\0\x09syscallsp"
#define TYPES_SEARCHED	(256 << 20)
#define FIELDS_MAX	128
/* After what all types have, a pointer has its element's type, and a struct its fields. */
#define POINTER_ELEMENT	48
#define STRUCT_FIELDS	56

struct field {
	__u64 name, type, offset;
};

/* Returns true if one of the fields from the address @fields on has this name. */
static bool find_field(struct go *go, __u64 fields, const char *name, struct field *field)
{
	for (int i = 0; i < FIELDS_MAX; i++, fields += sizeof(*field)) {
		g_autofree char *text = NULL;

		if (!read_bytes(go->memory, fields, field, sizeof(*field)))
			break;
		if (byte_at(go->memory, field->name + 1) == strlen(name))
			text = string_at(go->memory, field->name + 2, strlen(name));
		if (is(text, name))
			return true;
	}
	return false;
}

static bool find_offset(struct go *go, __u64 fields, const char *name, __u32 *offset)
{
	struct field field;

	*offset = find_field(go, fields, name, &field) ? field.offset : 0;
	return *offset;
}

/* Returns the fields of a field's own struct, or of the one that it points to; or 0. */
static __u64 fields_within(struct go *go, __u64 fields, const char *name, bool is_pointer)
{
	struct field field;

	if (!find_field(go, fields, name, &field))
		return 0;
	if (is_pointer)
		field.type = word_at(go->memory, field.type + POINTER_ELEMENT);
	return word_at(go->memory, field.type + STRUCT_FIELDS);
}

/* Returns its fields from sched on, which is the one before the unique field. */
static __u64 fields_of_goroutine(struct go *go)
{
	__u64 start = module_word(go, go->version->types);
	__u64 end = at_most(module_word(go, go->version->types_end), start + TYPES_SEARCHED);
	__u64 name = search_memory(go->memory, start, end, UNIQUE_FIELD, sizeof(UNIQUE_FIELD) - 1);

	return name ? search_memory(go->memory, start, end, &name, WORD) - sizeof(struct field) : 0;
}

/* Fills in go->offsets, and returns true if all of them were found. */
bool go_read_offsets(struct go *go)
{
	__u64 goroutine = fields_of_goroutine(go);
	__u64 saved = fields_within(go, goroutine, "sched", false);
	__u64 sudog = fields_within(go, goroutine, "waiting", true);
	struct go_offsets *offsets = &go->offsets;

	return find_offset(go, goroutine, "atomicstatus", &offsets->status) &&
	       find_offset(go, goroutine, "goid", &offsets->id) &&
	       find_offset(go, goroutine, "waitreason", &offsets->reason) &&
	       find_offset(go, goroutine, "waiting", &offsets->waiting) &&
	       find_offset(go, goroutine, "startpc", &offsets->started_at) &&
	       find_offset(go, goroutine, "sched", &offsets->saved) &&
	       find_offset(go, goroutine, "syscallsp", &offsets->syscall_sp) &&
	       find_offset(go, goroutine, "syscallpc", &offsets->syscall_pc) &&
	       find_offset(go, saved, "lr", &offsets->saved_link) &&
	       find_offset(go, sudog, "elem", &offsets->element) &&
	       find_offset(go, sudog, "c", &offsets->channel) &&
	       find_offset(go, sudog, "waitlink", &offsets->next_wait);
}
