// SPDX-License-Identifier: GPL-2.0
/* Data buffers. They hold secrets, so none is read unless string_size asks. */
#include "values.h"

void sb_capture_counted_data(struct sb_capture *cap, const struct sb_type *type, u64 address)
{
	struct sb_view *view = &cap->view;
	u64 len;

	if (cap->returning && !sb_succeeded(view->call))
		return;
	len = type->count ? type->count(view) : sb_slot_value(view, type->count_slot - 1);
	/* Given no room, a call such as getxattr() only says how much it needs. */
	if (cap->returning && !len && view->call->ret)
		return;
	sb_capture_data(cap, address, len);
}

void sb_print_data(struct sb_printer *p, const struct sb_type *type, u64 address)
{
	u8 slot = p->view.slot | (type->capture_out ? SB_OUTPUT : 0);
	const struct sb_fact *fact = sb_fact_in(&p->view, slot, SB_FACT_DATA, address);

	if (fact)
		sb_put_quoted(&p->out, fact->data, fact->len, fact->cut);
	else
		sb_put_address(&p->out, address);
}

u64 sb_next_argument(struct sb_view *view)
{
	return sb_slot_value(view, (view->slot & ~SB_OUTPUT) + 1);
}

/* With MSG_TRUNC or an empty buffer, a call may return more than it wrote. */
u64 sb_bytes_written(struct sb_view *view)
{
	return min_t(u64, view->call->ret, sb_next_argument(view));
}

const struct sb_type sb_data_in = { SB_DATA_IN(0), .count = sb_next_argument };
const struct sb_type sb_data_out = { SB_DATA_OUT(0), .count = sb_bytes_written };
