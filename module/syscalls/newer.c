// SPDX-License-Identifier: GPL-2.0
/*
 * Calls that the running kernel's headers may lack. A program that tries one gets
 * ENOSYS, and that is when its name matters. New calls have one number in all ABIs.
 */
#include "base/arch.h"
#include "table.h"

struct newer_call {
	struct sb_text name;
	u16 nr;
	bool is_64bit_only;
};

/* SB_NR_KNOWN is one more than the last. */
static const struct newer_call newer_calls[] = {
	SB_IF_X86({ SB_TEXT("uretprobe"), 335, true }, { SB_TEXT("uprobe"), 336, true })
	{ SB_TEXT("epoll_pwait2"), 441 },
	{ SB_TEXT("mount_setattr"), 442 },
	{ SB_TEXT("quotactl_fd"), 443 },
	{ SB_TEXT("landlock_create_ruleset"), 444 },
	{ SB_TEXT("landlock_add_rule"), 445 },
	{ SB_TEXT("landlock_restrict_self"), 446 },
	{ SB_TEXT("memfd_secret"), 447 },
	{ SB_TEXT("process_mrelease"), 448 },
	{ SB_TEXT("futex_waitv"), 449 },
	{ SB_TEXT("set_mempolicy_home_node"), 450 },
	{ SB_TEXT("cachestat"), 451 },
	{ SB_TEXT("fchmodat2"), 452 },
	{ SB_TEXT("map_shadow_stack"), 453 },
	{ SB_TEXT("futex_wake"), 454 },
	{ SB_TEXT("futex_wait"), 455 },
	{ SB_TEXT("futex_requeue"), 456 },
	{ SB_TEXT("statmount"), 457 },
	{ SB_TEXT("listmount"), 458 },
	{ SB_TEXT("lsm_get_self_attr"), 459 },
	{ SB_TEXT("lsm_set_self_attr"), 460 },
	{ SB_TEXT("lsm_list_modules"), 461 },
	{ SB_TEXT("mseal"), 462 },
	{ SB_TEXT("setxattrat"), 463 },
	{ SB_TEXT("getxattrat"), 464 },
	{ SB_TEXT("listxattrat"), 465 },
	{ SB_TEXT("removexattrat"), 466 },
	{ SB_TEXT("open_tree_attr"), 467 },
	{ SB_TEXT("file_getattr"), 468 },
	{ SB_TEXT("file_setattr"), 469 },
	{ SB_TEXT("listns"), 470 },
	{ SB_TEXT("rseq_slice_yield"), 471 },
	{ SB_TEXT("fchroot"), 472 },
};

static bool is_named(const char *name, bool is_32bit)
{
	return sb_syscalls[sb_syscall_named(name, is_32bit)].name.len;
}

/* The kernel's own word on a name or a number stands. */
static void name_call(const struct newer_call *call, bool is_32bit)
{
	struct sb_syscall *syscall = &sb_syscalls[sb_syscall_id(call->nr, is_32bit)];

	if (!syscall->name.len && !is_named(call->name.chars, is_32bit))
		syscall->name = call->name;
}

void sb_name_newer_calls(void)
{
	bool has_32bit_names = is_named("read", true);
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(newer_calls); i++) {
		name_call(&newer_calls[i], false);
		if (has_32bit_names && !newer_calls[i].is_64bit_only)
			name_call(&newer_calls[i], true);
	}
}
