// SPDX-License-Identifier: GPL-2.0
/* The parts of an event that the command's changes report compares between two runs. */
#include <linux/socket.h>

#include "decode/fs/fs.h"
#include "decode/process/process.h"
#include "stream.h"

#define OPTVAL_SLOT	(3 | SB_OUTPUT)

static void set_cut(char *part)
{
	const u32 flags = SYSBEAUTY_LIST_CUT;

	memcpy(part + sizeof(struct sysbeauty_part), &flags, sizeof(flags));
}

/* The list ends with the first argument that is not there in full. */
static void put_argv(struct sb_printer *p)
{
	char *part = sb_begin_part(&p->out, SYSBEAUTY_ARGV, &(u32){ 0 }, sizeof(u32));
	u64 argc = U64_MAX, i;

	sb_argv_count(&p->view, &argc);
	for (i = 0; i < argc; i++) {
		const struct sb_fact *fact = sb_fact(&p->view, SB_FACT_STRING, i);

		if (fact && sb_stream_has_room(&p->out))
			sb_stream_string(p, sb_put(&p->out, fact->data, fact->len));
		if (!fact || fact->cut || !sb_stream_has_room(&p->out)) {
			set_cut(part);
			break;
		}
	}
	sb_end_part(&p->out, part);
}

static void put_variables(struct sb_printer *p, const struct sb_fact *fact)
{
	char *part = sb_begin_part(&p->out, SYSBEAUTY_VARIABLES, &(u32){ 0 }, sizeof(u32));
	long len = fact->len < p->out.end - p->out.pos - SB_STREAM_RESERVE ? fact->len : 0;

	while (len && fact->data[len - 1])
		len--;
	sb_put(&p->out, fact->data, len);
	if (fact->cut || len < fact->len)
		set_cut(part);
	sb_end_part(&p->out, part);
}

/* Writes the arguments and the variables of the viewed exec. */
void sb_stream_exec(struct sb_printer *p)
{
	const struct sb_row *row = sb_syscalls[p->view.call->id].row;
	const struct sb_fact *variables = sb_variables_in(&p->view);
	unsigned int slot;

	for (slot = 0; slot < SB_NR_ARGS; slot++)
		if (sb_open_slot(&p->view, row, slot) == &sb_argv &&
		    sb_is_argument_known(p->view.call, slot))
			put_argv(p);
	if (variables)
		put_variables(p, variables);
}

/* Writes what @fact, which is memory that the call has filled in, says of a file or a socket. */
void sb_stream_status(struct sb_printer *p, const struct sb_fact *fact)
{
	const struct sb_call *call = p->view.call;
	const struct sb_row *row = sb_syscalls[call->id].row;
	unsigned int slot = fact->slot & ~SB_OUTPUT;
	struct sysbeauty_file_status status;
	u32 error;

	if (slot >= SB_NR_ARGS)
		return;
	if (sb_load_file_status(&p->view, row->args[slot].type, sb_bytes_of(fact), &status)) {
		sb_begin_part(&p->out, SYSBEAUTY_FILE_STATUS, &status, sizeof(status));
	} else if (fact->slot == OPTVAL_SLOT && (int)call->args[1] == SOL_SOCKET &&
		   (int)call->args[2] == SO_ERROR && !strcmp(row->name, "getsockopt")) {
		error = sb_load(sb_bytes_of(fact), 0, sizeof(error));
		if (error)
			sb_begin_part(&p->out, SYSBEAUTY_SOCKET_ERROR, &error, sizeof(error));
	}
}
