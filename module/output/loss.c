// SPDX-License-Identifier: GPL-2.0
/* Lines that say what is missing. */
#include "json.h"

/* @count records of one CPU's ring. */
void sb_print_loss(struct sb_printer *p, int cpu, u64 count)
{
	if (!p->options.json) {
		sb_printf(&p->out, "CPU:%d [LOST %llu EVENTS]\n", cpu, count);
		return;
	}
	sb_json_begin(p, "lost");
	sb_json_key(p, "cpu");
	sb_put_signed(&p->out, cpu);
	sb_json_key(p, "count");
	sb_put_unsigned(&p->out, count);
	sb_json_end(p);
}

/* @count things that a table lacks. @what goes on from the number. */
void sb_print_lack(struct sb_printer *p, u64 count, const char *what)
{
	if (!p->options.json) {
		sb_printf(&p->out, "# %llu %s\n", count, what);
		return;
	}
	sb_json_begin(p, "lost");
	sb_json_key(p, "cpu");
	sb_puts(&p->out, "null");
	sb_json_key(p, "count");
	sb_put_unsigned(&p->out, count);
	sb_json_key(p, "what");
	sb_json_string(p, sb_puts(&p->out, what));
	sb_json_end(p);
}
