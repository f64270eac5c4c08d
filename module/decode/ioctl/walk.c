// SPDX-License-Identifier: GPL-2.0
/* Which members of a layout a struct has, going by its contents, and where they are. */
#include "layout.h"

struct sb_ioctl_part sb_ioctl_part_of(const struct sb_ioctl_part *whole, u64 offset, u64 size)
{
	u32 start = min_t(u64, offset, whole->mem.len);
	u32 len = min_t(u64, size, whole->mem.len - start);

	return (struct sb_ioctl_part){
		.mem = { whole->mem.data + start, len, len < size },
		.address = whole->address + offset, .size = size, .key = whole->key,
		.is_revealed = whole->is_revealed,
	};
}

u64 sb_ioctl_number(const struct sb_ioctl_field *field, struct sb_bytes mem)
{
	unsigned int bits = field->bits ?: min_t(u32, field->size, sizeof(u64)) * BITS_PER_BYTE;
	u64 value = sb_load(mem, 0, mem.len) >> field->shift;

	if (!bits)
		return 0;
	if (field->flags & SB_FIELD_SIGNED)
		return sign_extend64(value, bits - 1);
	return value & GENMASK_ULL(bits - 1, 0);
}

static bool holds(const struct sb_ioctl_condition *condition, u64 key)
{
	unsigned int i;

	for (i = 0; i < condition->count; i++)
		if ((key & condition->mask) == condition->values[i])
			return !condition->is_negated;
	return condition->is_negated;
}

static u64 size_of(const struct sb_ioctl_field *field, u64 key)
{
	u64 size = min_t(u64, key, U32_MAX);

	if (!(field->flags & SB_FIELD_COUNTED))
		return field->size;
	if (field->flags & SB_FIELD_PAIRS)
		size = 2 * size + 1;
	if (field->kind == SB_FIELD_ARRAY)
		size *= sb_ioctl_fields[field->target].size;
	return field->size ? min_t(u64, size, field->size) : size;
}

static bool is_present(struct sb_ioctl_walk *walk, const struct sb_ioctl_field *field)
{
	bool is_chosen;

	if (field->flags & (walk->is_output ? SB_FIELD_IN : SB_FIELD_OUT))
		return false;
	/* The program was built for an older struct. A flexible array may begin at its end. */
	if (field->offset + !!field->size > walk->whole.size)
		return false;
	if (!field->condition)
		return true;

	is_chosen = holds(&sb_ioctl_conditions[field->condition], walk->whole.key);
	if (field->flags & SB_FIELD_GUARD) {
		walk->is_cut = !is_chosen;
	} else {
		walk->has_arms = true;
		walk->has_arm |= is_chosen;
	}
	return is_chosen;
}

static void take_effect(struct sb_ioctl_part *whole, const struct sb_ioctl_field *field, u64 value)
{
	if (field->flags & SB_FIELD_KEY)
		whole->key = value;
	if (field->flags & SB_FIELD_LIMIT)
		whole->key = min(whole->key, value);
	if (field->flags & SB_FIELD_SIZE)
		whole->size = min(whole->size, value);
}

/* Returns NULL at the end. */
const struct sb_ioctl_field *sb_ioctl_next_member(struct sb_ioctl_walk *walk,
						  struct sb_ioctl_part *member)
{
	while (walk->next && !walk->is_cut) {
		const struct sb_ioctl_field *field = walk->next;

		walk->next = field->flags & SB_FIELD_LAST ? NULL : field + 1;
		if (!is_present(walk, field))
			continue;
		*member = sb_ioctl_part_of(&walk->whole, field->offset,
					   size_of(field, walk->whole.key));
		if (field->flags & SB_FIELD_PADDING &&
		    (field->bits ? !sb_ioctl_number(field, member->mem) :
				   !memchr_inv(member->mem.data, 0, member->mem.len)))
			continue;
		if (field->flags & (SB_FIELD_KEY | SB_FIELD_LIMIT | SB_FIELD_SIZE))
			take_effect(&walk->whole, field, sb_ioctl_number(field, member->mem));
		return field;
	}
	return NULL;
}
