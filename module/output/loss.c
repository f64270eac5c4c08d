// SPDX-License-Identifier: GPL-2.0
/* Lines that say what is missing. */
#include "base/wall_clock.h"
#include "decode/common/common.h"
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

/* Writes the words that the time of @shortfall follows. */
void sb_put_shortfall(struct sb_out *out, const struct sb_shortfall *shortfall)
{
	sb_puts(out, "the history of ");
	sb_put_thread(out, shortfall->process.comm, shortfall->process.pid);
	sb_puts(out, shortfall->is_shared ? " and some other processes" : "");
	sb_puts(out, " is complete only since");
}

void sb_print_shortfall(struct sb_printer *p, const struct sb_shortfall *shortfall)
{
	if (!p->options.json) {
		sb_puts(&p->out, "# ");
		sb_put_shortfall(&p->out, shortfall);
		sb_putc(&p->out, ' ');
		sb_print_time(p, shortfall->since, 0);
		sb_putc(&p->out, '\n');
		return;
	}
	sb_json_begin(p, "remark");
	sb_json_key(p, "kind");
	sb_json_string(p, sb_puts(&p->out, "incomplete"));
	sb_json_number(p, "ts_ns", shortfall->since);
	sb_json_number(p, "wall_us", ktime_to_us(sb_wall_time_at(shortfall->since)));
	sb_json_number(p, "pid", shortfall->process.pid);
	sb_json_number(p, "tid", shortfall->process.tid);
	sb_json_key(p, "comm");
	sb_json_string(p, sb_put_comm(&p->out, shortfall->process.comm));
	sb_json_key(p, "text");
	sb_json_string(p, sb_put_shortfall(&p->out, shortfall));
	sb_json_end(p);
}
