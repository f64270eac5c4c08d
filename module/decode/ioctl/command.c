// SPDX-License-Identifier: GPL-2.0
/* From an ioctl's number to its command. */
#include <linux/glob.h>
#include <linux/hash.h>

#include "decode/text_cache.h"
#include "ioctl.h"
#include "ioctl_names.h"

#define SIZE_BITS	(_IOC_SIZEMASK << _IOC_SIZESHIFT)
#define BUCKET_BITS	12

/* Commands are hashed by type and number, which every size and both ABIs have in common. */
static u16 buckets[1 << BUCKET_BITS] __ro_after_init;

/* Link 0 ends a chain. */
static struct link {
	u16 command;
	u16 next;
} links[1 + NR_LINKS] __ro_after_init;

/*
 * A call asks for its command several times, and most numbers have only one. This
 * is a cache of those, by ABI and whole number, filled at load. 0 is empty.
 */
#define SOLE_BITS	14

static u16 soles[2][1 << SOLE_BITS] __ro_after_init;

const unsigned int sb_nr_ioctls = ARRAY_SIZE(commands);

/* The commands that a number may mean, and among them those that it means for this file. */
struct candidates {
	u16 index[32];
	unsigned int count;
	unsigned long exact;
	unsigned long chosen;
};

struct sb_ioctl *sb_ioctl_matching(const char *glob, struct sb_ioctl *previous)
{
	size_t literal = strcspn(glob, "*?["), at = 0, end = ARRAY_SIZE(commands);

	if (previous)
		at = previous - commands + 1;
	while (!previous && at < end) {
		size_t middle = (at + end) / 2;

		if (strncmp(commands[middle].name, glob, literal) < 0)
			at = middle + 1;
		else
			end = middle;
	}
	for (; at < ARRAY_SIZE(commands) && !strncmp(commands[at].name, glob, literal); at++)
		if (glob_match(glob, commands[at].name))
			return &commands[at];
	return NULL;
}

static u16 *bucket_of(u32 cmd)
{
	return &buckets[hash_32(_IOC(0, _IOC_TYPE(cmd), _IOC_NR(cmd), 0), BUCKET_BITS)];
}

static void link_commands(void)
{
	unsigned int index, step, used = 0;

	BUILD_BUG_ON(NR_LINKS >= U16_MAX);
	for (index = 0; index < ARRAY_SIZE(commands); index++) {
		const struct sb_ioctl *command = &commands[index];

		for (step = 0; step < command->span; step++) {
			u16 *at = bucket_of((command->number[0] ?: command->number[1]) + step);

			while (*at && commands[links[*at].command].owner <= command->owner)
				at = &links[*at].next;
			links[++used] = (struct link){ index, *at };
			*at = used;
		}
	}
}

static bool is_exactly(const struct sb_ioctl *command, u32 cmd, bool is_32bit)
{
	if (command->flags & SB_IOCTL_SIZED)
		cmd &= ~SIZE_BITS;
	return command->number[is_32bit] && cmd - command->number[is_32bit] < command->span;
}

/* A 32-bit program uses the 64-bit size with perf, and with ALSA if its time_t is wide. */
static bool is_resized(const struct sb_ioctl *command, u32 cmd, bool is_32bit)
{
	if (command->flags & SB_IOCTL_RESIZABLE)
		return !((cmd ^ command->number[0]) & ~SIZE_BITS);
	return is_32bit && is_exactly(command, cmd, false);
}

/* Returns whether the file has a say. */
static bool search(u32 cmd, bool is_32bit, struct candidates *found)
{
	u16 at;

	found->count = 0;
	found->exact = 0;
	for (at = *bucket_of(cmd); at && found->count < ARRAY_SIZE(found->index);
	     at = links[at].next) {
		const struct sb_ioctl *command = &commands[links[at].command];

		if (is_exactly(command, cmd, is_32bit))
			found->exact |= BIT(found->count);
		else if (!is_resized(command, cmd, is_32bit))
			continue;
		found->index[found->count++] = links[at].command;
	}
	found->chosen = found->exact;
	return found->count > 1 || (found->count && !found->exact);
}

/* The only command with this call's number, or NULL if that takes a search. */
static __always_inline const struct sb_ioctl *sole_command(const struct sb_view *view)
{
	u32 cmd = sb_ioctl_cmd_of(view);
	u16 sole = soles[view->is_32bit][hash_32(cmd, SOLE_BITS)];

	if (!sole || commands[sole - 1].number[view->is_32bit] != cmd)
		return NULL;
	return &commands[sole - 1];
}

void sb_ioctl_init(void)
{
	struct candidates found;
	unsigned int index, abi;

	sb_ioctl_assign_owners();
	sb_ioctl_assign_arguments();
	link_commands();
	for (abi = 0; abi < ARRAY_SIZE(soles); abi++) {
		for (index = 0; index < ARRAY_SIZE(commands); index++) {
			u32 cmd = commands[index].number[abi];

			if (cmd && !search(cmd, abi, &found) && found.count)
				soles[abi][hash_32(cmd, SOLE_BITS)] = found.index[0] + 1;
		}
	}
}

/* Those that fit the file best, and of them the exact ones. Another size needs a sure fit. */
static unsigned long choose(const struct candidates *found, const struct file *file)
{
	unsigned long fits[SB_FIT_YES + 1] = {};
	unsigned int i;

	for (i = 0; i < found->count; i++)
		fits[sb_ioctl_fit(&commands[found->index[i]], file)] |= BIT(i);
	return (fits[SB_FIT_YES] & found->exact) ?: fits[SB_FIT_YES] ?:
	       (fits[SB_FIT_MAYBE] & found->exact) ?: found->exact;
}

static long capture_by_file(struct sb_capture *cap, struct file *file, void *arg)
{
	const struct candidates *found = arg;

	cap->view.work += found->count * SB_IOCTL_FIT_COST;
	if (!(file->f_mode & FMODE_PATH))
		sb_capture_number(cap, sb_ioctl_cmd_of(&cap->view), choose(found, file));
	return 0;
}

static void capture_choice(struct sb_capture *cap, const struct sb_type *type, u64 cmd)
{
	struct candidates found;

	if (search(cmd, cap->view.is_32bit, &found))
		sb_look_at_file(cap, cap->view.call->args[SB_IOCTL_FD_SLOT], capture_by_file,
				&found);
}

static unsigned long rivals(const struct candidates *found)
{
	return found->chosen & (found->chosen - 1);
}

static void look_up(struct sb_view *view, struct candidates *found)
{
	const struct sb_fact *fact;

	if (!search(sb_ioctl_cmd_of(view), view->is_32bit, found))
		return;
	fact = sb_fact_in(view, SB_IOCTL_CMD_SLOT, SB_FACT_NUMBER, sb_ioctl_cmd_of(view));
	if (fact)
		found->chosen = *(const u64 *)fact->data;
}

/* The command that the line names; with @if_sure, only if it has no rivals. */
static noinline const struct sb_ioctl *chosen_command(struct sb_view *view, bool if_sure)
{
	struct candidates found;

	look_up(view, &found);
	if (!found.chosen || (if_sure && rivals(&found)))
		return NULL;
	return &commands[found.index[__ffs(found.chosen)]];
}

unsigned int sb_ioctl_index(struct sb_view *view)
{
	const struct sb_ioctl *command = sole_command(view) ?: chosen_command(view, false);

	return command ? command - commands : sb_nr_ioctls;
}

const char *sb_ioctl_name(unsigned int index)
{
	return commands[index].name;
}

static void print_command(struct sb_printer *p, const struct sb_ioctl *command, u32 cmd)
{
	size_t skip = str_has_prefix(command->name, "PERF_EVENT_IOC_");
	u32 step = _IOC_NR(cmd) - _IOC_NR(command->number[0]);
	bool sized = command->flags & SB_IOCTL_SIZED || !is_exactly(command, cmd, p->view.is_32bit);

	if (skip) {
		sb_puts(&p->out, "PERF_");
		sb_print_prefix(p, "EVENT_IOC_", strlen("EVENT_IOC_"));
	}
	sb_puts(&p->out, command->name + skip);
	if (command->span > 1 && sized)
		sb_printf(&p->out, "(%u, %u)", step, _IOC_SIZE(cmd));
	else if (command->span > 1 || sized)
		sb_printf(&p->out, "(%u)", sized ? _IOC_SIZE(cmd) : step);
}

static void print_cmd(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	static const char *const directions[] = {
		[_IOC_NONE] = "_IOC_NONE",
		[_IOC_READ] = "_IOC_READ",
		[_IOC_WRITE] = "_IOC_WRITE",
		[_IOC_READ | _IOC_WRITE] = "_IOC_READ|_IOC_WRITE",
	};
	unsigned int index = sb_ioctl_index(&p->view);

	if (index < sb_nr_ioctls)
		print_command(p, &commands[index], cmd);
	else
		sb_printf(&p->out, "_IOC(%s, 0x%llx, 0x%llx, 0x%llx)", directions[_IOC_DIR(cmd)],
			  _IOC_TYPE(cmd), _IOC_NR(cmd), _IOC_SIZE(cmd));
}

static void note_rivals(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	struct candidates found;

	look_up(&p->view, &found);
	for (found.chosen = rivals(&found); found.chosen; found.chosen = rivals(&found)) {
		sb_puts(&p->out, "or ");
		print_command(p, &commands[found.index[__ffs(found.chosen)]], cmd);
		if (rivals(&found))
			sb_putc(&p->out, ' ');
	}
}

static void print_sole_cmd(struct sb_printer *p, const struct sb_type *type, u64 cmd)
{
	sb_print_cached(p, type, cmd, print_cmd);
}

static const struct sb_type *select_cmd(struct sb_view *view, const struct sb_type *type)
{
	static const struct sb_type sole = { SB_SIZE(u32), .print = print_sole_cmd };
	static const struct sb_type by_file = {
		.capture = capture_choice, .print = print_cmd, .note = note_rivals, SB_SIZE(u32),
	};

	return sole_command(view) ? &sole : &by_file;
}

const struct sb_ioctl *sb_ioctl_if_sure(struct sb_view *view)
{
	return sole_command(view) ?: chosen_command(view, true);
}

static const struct sb_type *select_arg(struct sb_view *view, const struct sb_type *type)
{
	const struct sb_ioctl *command = sole_command(view) ?: chosen_command(view, true);

	return command ? command->arg[sb_ioctl_cmd_of(view) != command->number[0]] : &sb_hex;
}

const struct sb_type sb_ioctl_cmd = { .select = select_cmd };
const struct sb_type sb_ioctl_arg = { .select = select_arg };
