// SPDX-License-Identifier: GPL-2.0
/* What an io_uring operation's line has beyond a call's: more arguments, and notes. */
#include "decode/io_uring/io_uring.h"
#include "json.h"
#include "stream.h"

static void print_field(struct sb_printer *p, const struct sb_member *field, struct sb_bytes sqe,
			bool *is_first)
{
	const struct sb_type *type = field->select ? field->select(&p->view, sqe) : field->type;
	u64 value = sb_load(sqe, field->offset[0], field->size[0]);
	bool shows_zero = p->options.json || p->options.show_zeros;
	char *start = p->out.pos;

	if (!type || (!value && (field->optional || !(shows_zero || type->flags & SB_KEEP_ZERO))))
		return;
	if (p->options.stream) {
		sb_stream_argument(p, field->name, 0, type, value);
	} else if (p->options.json) {
		sb_printf(&p->out, "%s\"%s\":", *is_first ? "" : ",", field->name.chars);
		sb_json_string(p, sb_print(p, type, value));
	} else {
		char *text;

		sb_put_label(&p->out, field->name, *is_first);
		text = p->out.pos;
		sb_print(p, type, value);
		if (p->options.brief) {
			sb_mark_argument(p, 0, type, text);
			sb_shorten_argument(p, start, text);
		}
	}
	*is_first &= p->out.pos == start;
}

void sb_print_uring_fields(struct sb_printer *p, bool is_first)
{
	const struct sb_uring_entry *entry = sb_uring_entry_of(&p->view);
	const struct sb_member *field = sb_uring_ops[p->view.call->id - SB_ID_URING].fields;
	struct sb_bytes sqe;

	if (!entry)
		return;
	sqe = (struct sb_bytes){ &entry->sqe, sizeof(entry->sqe) };
	for (; field && field->name.len && !(p->view.call->flags & SB_CALL_NO_ARGS); field++)
		print_field(p, field, sqe, &is_first);
	for (field = sb_uring_common_fields; field->name.len; field++)
		print_field(p, field, sqe, &is_first);
}

/* Writes nothing if the note does not apply. */
void sb_put_uring_note(struct sb_printer *p, unsigned int index)
{
	static const struct {
		u32 cqe_flag;
		u8 mark;
		const char *text;
	} notes[] = {
		{ 0, SB_URING_SKIPPED, "completion skipped" },
		{ 0, SB_URING_OVERFLOWED, "overflowed" },
		{ 0, SB_URING_GUESSED, "likely: matched by user_data" },
		{ IORING_CQE_F_NOTIF, 0, "buffer released" },
		{ IORING_CQE_F_BUFFER, 0, "buffer " },
		{ IORING_CQE_F_MORE, 0, "more" },
	};
	const struct sb_uring_entry *entry = sb_uring_entry_of(&p->view);

	static_assert(ARRAY_SIZE(notes) == SB_NR_URING_NOTES);
	if (!entry ||
	    !(entry->cqe_flags & notes[index].cqe_flag || entry->marks & notes[index].mark))
		return;
	sb_printf(&p->out, "%s", notes[index].text);
	if (notes[index].cqe_flag == IORING_CQE_F_BUFFER)
		sb_put_unsigned(&p->out, entry->cqe_flags >> IORING_CQE_BUFFER_SHIFT);
}
