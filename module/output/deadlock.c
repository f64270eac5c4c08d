// SPDX-License-Identifier: GPL-2.0
/* A cycle of waiters and owners as a line. */
#include "json.h"

void sb_print_cycle_start(struct sb_printer *p, bool is_guess)
{
	if (!p->options.json) {
		sb_puts(&p->out, is_guess ? "DEADLOCK (likely): " : "DEADLOCK: ");
		return;
	}
	sb_json_begin(p, "deadlock");
	sb_json_key(p, "likely");
	sb_json_bool(p, is_guess);
	sb_json_key(p, "cycle");
	sb_putc(&p->out, '[');
}

void sb_print_cycle_link(struct sb_printer *p, const struct sb_waiter *waiter, bool is_first)
{
	if (!p->options.json) {
		sb_put_thread(&p->out, waiter->thread.comm, waiter->thread.tid);
		sb_printf(&p->out, " -> %s -> ", waiter->lock);
		return;
	}
	if (!is_first)
		sb_putc(&p->out, ',');
	sb_json_open_thread(p, &waiter->thread);
	sb_json_key(p, "lock");
	sb_json_string(p, sb_puts(&p->out, waiter->lock));
	sb_putc(&p->out, '}');
}

void sb_print_cycle_end(struct sb_printer *p, const struct sb_waiter *first)
{
	if (p->options.json) {
		sb_putc(&p->out, ']');
		sb_json_end(p);
	} else {
		sb_put_thread(&p->out, first->thread.comm, first->thread.tid);
		sb_putc(&p->out, '\n');
	}
}
