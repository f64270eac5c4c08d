// SPDX-License-Identifier: GPL-2.0
/*
 * Names the functions of a kernel stack. Searching a module's symbols takes unbounded time, so it
 * is left to the reader. By then the module may have been unloaded, and another loaded at the same
 * address, so this file also tracks which code has been freed.
 */
#include <linux/glob.h>
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

#include "base/arch.h"
#include "base/compat.h"
#include "kernel.h"

/* All kernel code, including that of modules, lies within 2 GiB of this address. */
#define ORIGIN		((unsigned long)schedule)
#define OWN_FRAMES_MAX	4

/* The ranges of code that modules have freed most recently. */
static struct freed_code {
	struct sb_code code;
	u64 at;
} freed[64];
static unsigned int nr_freed;
static u64 forgotten_at;
static DEFINE_SPINLOCK(freed_lock);

noinline void sb_save_kernel_stack(struct sb_kernel_stack *stack)
{
	unsigned long frames[OWN_FRAMES_MAX + ARRAY_SIZE(stack->frames)];
	unsigned int count = stack_trace_save(frames, ARRAY_SIZE(frames), 0), i = 0;

	while (i < count && within_module(frames[i], THIS_MODULE))
		i++;
	for (stack->count = 0; i < count && stack->count < ARRAY_SIZE(stack->frames); i++) {
		long distance = frames[i] - ORIGIN;

		if (distance != (s32)distance)
			break;
		stack->frames[stack->count++] = distance;
	}
}

/* Returns @function in the form of a saved frame, or 0 if it has none. */
s32 sb_kernel_offset_of(const void *function)
{
	long distance = (unsigned long)function - ORIGIN;

	return distance == (s32)distance ? distance : 0;
}

static void remember_freed(struct sb_code code)
{
	struct freed_code *entry;

	if (!code.size)
		return;
	spin_lock(&freed_lock);
	entry = &freed[nr_freed++ % ARRAY_SIZE(freed)];
	forgotten_at = entry->at;
	entry->code = code;
	entry->at = ktime_get_ns();
	spin_unlock(&freed_lock);
}

/* The kernel announces both of these states before it frees the corresponding code. */
static int on_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	if (state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING)
		remember_freed(sb_code_of(module, true));
	if (state == MODULE_STATE_GOING)
		remember_freed(sb_code_of(module, false));
	return NOTIFY_OK;
}

static struct notifier_block module_watch = { .notifier_call = on_module_event };

int sb_kernel_names_init(void)
{
	return register_module_notifier(&module_watch);
}

void sb_kernel_names_exit(void)
{
	unregister_module_notifier(&module_watch);
}

static bool may_have_been_freed(unsigned long address, u64 since)
{
	unsigned int i;
	bool found;

	spin_lock(&freed_lock);
	found = forgotten_at >= since;
	for (i = 0; i < ARRAY_SIZE(freed); i++)
		found |= freed[i].at >= since && address - freed[i].code.start < freed[i].code.size;
	spin_unlock(&freed_lock);
	return found;
}

/* Returns true for code that is generated at run time, which is freed without any notice. */
static bool is_generated(const char *owner)
{
	return !strcmp(owner, " [bpf]") || str_has_prefix(owner, " [__builtin");
}

static void find_name(char *name, unsigned long address, u64 since)
{
	const char *owner;

	sprint_symbol_no_offset(name, address);
	owner = strchr(name, ' ');
	/* An address that has no symbol is printed in hexadecimal. */
	if (str_has_prefix(name, "0x") ||
	    (owner && (is_generated(owner) || may_have_been_freed(address, since))))
		*name = '\0';
	/* Strip the module's name, and a compiler's suffix such as ".isra.0" or ".cold". */
	name[strcspn(name, " .")] = '\0';
}

/* Writes the name of the function that was at @offset at some time after @since, or "". */
void sb_name_kernel_function(char name[KSYM_SYMBOL_LEN], s32 offset, u64 since)
{
	find_name(name, ORIGIN + offset, since);
}

static bool is_scheduler(const char *name)
{
	return strstr(name, "schedule") || strstr(name, "sched_switch");
}

/*
 * Returns true for the functions through which a system call enters. All of them are listed,
 * because a tail call can remove any one from the stack.
 */
static bool is_syscall_entry(const char *name)
{
	static const char *const entries[] = {
		SB_IF_X86("__x64_*sys_*", "__ia32_*sys_*", "x64_sys_call", "ia32_sys_call",
			  "do_syscall_*", "do_int80_*", "*do_fast_syscall_32")
		SB_IF_ARM64("__arm64_*sys_*", "invoke_syscall", "el0_svc*")
		"__do_sys_*", "__do_compat_sys_*", "__se_*sys_*",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(entries); i++)
		if (glob_match(entries[i], name))
			return true;
	return false;
}

/*
 * Moves @walk to the next function, and returns false at the end. It skips the frames that every
 * sleep has, which are those of the scheduler and of the system call's entry.
 */
bool sb_next_kernel_function(struct sb_kernel_walk *walk)
{
	while (!walk->is_whole && walk->next < walk->stack->count) {
		/* A return address can be the first byte of the next function. */
		find_name(walk->name, ORIGIN + walk->stack->frames[walk->next++] - 1, walk->since);
		if (!walk->count && is_scheduler(walk->name))
			continue;
		walk->is_whole = is_syscall_entry(walk->name);
		if (walk->is_whole && walk->count)
			break;
		walk->count++;
		return true;
	}
	if (walk->is_outside_calls && walk->stack->count < ARRAY_SIZE(walk->stack->frames))
		walk->is_whole = true;
	return false;
}
