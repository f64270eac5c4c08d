// SPDX-License-Identifier: GPL-2.0
/*
 * Records the context of a failure, from which the command works out its cause. The fact is a
 * struct sysbeauty_context, followed by the path of the cgroup whose limit may apply.
 */
#include <linux/fcntl.h>
#include <linux/hash.h>
#include <linux/nsproxy.h>
#include <linux/oom.h>
#include <linux/user_namespace.h>
#include <net/sock.h>

#include "call.h"
#include "capture/path_text.h"
#include "capture/place.h"
#include "decode/common/common.h"
#include "shared/context.h"

#define CGROUP_PATH_MAX		512
#define CGROUP_LEVELS_MAX	32
#define CONTEXT_SIZE		(sizeof(struct sysbeauty_context) + CGROUP_PATH_MAX)
#define CONTEXT_COST		6000
#define WORDS_SEARCHED_MAX	16384
#define OPEN_HOW_SLOT		2

/* One process gets this many contexts a second for one call and error, or fewer in a flood. */
#define CONTEXTS_PER_SECOND	1000
#define CONTEXTS_IN_A_FLOOD	50
#define COUNT_BITS		10

static_assert(!(CONTEXTS_PER_SECOND >> COUNT_BITS));
static_assert(SYSBEAUTY_NR_LIMITS == RLIM_NLIMITS);
static_assert(SYSBEAUTY_RANGES_MAX == UID_GID_MAP_MAX_BASE_EXTENTS);

static bool is_named(const struct sb_call *call, const char *prefix)
{
	return str_has_prefix(sb_syscalls[call->id].name.chars ?: "", prefix);
}

/* Returns false for the failures that programs meet in their normal work, and that tell all. */
static bool may_have_a_cause(const struct sb_call *call)
{
	if (call->flags & (SB_CALL_SECCOMP | SB_CALL_NO_ARGS))
		return false;
	switch (-call->ret) {
	case EACCES: case EADDRINUSE: case EADDRNOTAVAIL: case EBUSY: case ECONNREFUSED:
	case EDQUOT: case EEXIST: case EFBIG: case ELOOP: case EMFILE: case ENAMETOOLONG:
	case ENETUNREACH: case ENFILE: case ENOENT: case ENOEXEC: case ENOMEM: case ENOSPC:
	case ENOTDIR: case ENXIO: case EPERM: case EROFS: case ETXTBSY: case EXDEV: case E2BIG:
		return true;
	case EAGAIN:
		return sb_syscalls[call->id].flags & SB_FORKS || is_named(call, "flock") ||
		       is_named(call, "fcntl") || is_named(call, "open");
	case EBADF:
		return !is_named(call, "close") && !is_named(call, "fcntl");
	case EINVAL:
		return !is_named(call, "readlink");
	default:
		return false;
	}
}

/*
 * Counts one context against its allowance, and returns false if that is used up. A counter has its
 * second in the high bits. CPUs can race for it, which only lets a few more through.
 */
static bool is_within_allowance(struct sb_instance *instance, const struct sb_call_ctx *ctx)
{
	const struct sb_call *call = ctx->call;
	u64 key = (u64)call->pid << 32 | (u32)call->id << 16 | (u16)call->ret;
	u32 *counter = &instance->contexts[hash_64(key, ilog2(ARRAY_SIZE(instance->contexts)))];
	u32 second = div_u64(ctx->end, NSEC_PER_SEC) << COUNT_BITS;
	u32 used = READ_ONCE(*counter) - second;

	if (used == CONTEXTS_PER_SECOND)
		return false;
	if (used + (1U << COUNT_BITS) == CONTEXTS_PER_SECOND)
		used = CONTEXTS_PER_SECOND - CONTEXTS_IN_A_FLOOD;
	else if (used > CONTEXTS_PER_SECOND)
		used = 0;
	WRITE_ONCE(*counter, second + used + 1);
	return true;
}

/* Returns false if the map has too many ranges, in which case it copies none. */
static bool copy_ranges(struct sysbeauty_id_range *ranges, const struct uid_gid_map *map)
{
	u32 count = READ_ONCE(map->nr_extents), i;

	if (count > SYSBEAUTY_RANGES_MAX)
		return false;
	/* The kernel publishes the count after the ranges. */
	smp_rmb();
	for (i = 0; i < count; i++)
		ranges[i] = (struct sysbeauty_id_range){
			map->extent[i].first, map->extent[i].lower_first, map->extent[i].count,
		};
	return true;
}

static void add_credentials(struct sysbeauty_context *context)
{
	const struct cred *cred = current_cred();
	unsigned int i;

	memcpy(&context->capabilities, &cred->cap_effective, sizeof(context->capabilities));
	context->uid = __kuid_val(cred->uid);
	context->gid = __kgid_val(cred->gid);
	context->euid = __kuid_val(cred->euid);
	context->fsuid = __kuid_val(cred->fsuid);
	context->fsgid = __kgid_val(cred->fsgid);
	context->nr_groups = min(cred->group_info->ngroups, SYSBEAUTY_GROUPS_MAX);
	for (i = 0; i < context->nr_groups; i++)
		context->groups[i] = __kgid_val(cred->group_info->gid[i]);
	if (cred->group_info->ngroups > SYSBEAUTY_GROUPS_MAX)
		context->flags |= SYSBEAUTY_CONTEXT_IDS_CUT;
	if (cred->user_ns == &init_user_ns)
		return;
	context->flags |= SYSBEAUTY_CONTEXT_USER_NS;
	if (!copy_ranges(context->uids, &cred->user_ns->uid_map) ||
	    !copy_ranges(context->gids, &cred->user_ns->gid_map))
		context->flags |= SYSBEAUTY_CONTEXT_IDS_CUT;
}

/* The table has a bit for each word of fds that is full, so even a million take little work. */
static bool has_free_fd(void)
{
	const struct fdtable *table = files_fdtable(current->files);
	unsigned long words = min(table->max_fds / BITS_PER_LONG, (unsigned int)WORDS_SEARCHED_MAX);
	unsigned long first = find_first_zero_bit(table->full_fds_bits, words) * BITS_PER_LONG;
	unsigned long end = min_t(unsigned long, table->max_fds, first + BITS_PER_LONG);
	unsigned long fd = find_next_zero_bit(table->open_fds, end, first);

	/* If the search has ended before the table does, no fd is known to be free. */
	return fd < rlimit(RLIMIT_NOFILE) && (fd < end || end == table->max_fds);
}

static void add_limits(struct sysbeauty_context *context, const struct sb_call *call)
{
	u32 resource = is_named(call, "prlimit") ? call->args[1] : call->args[0];
	const struct mm_struct *mm = current->mm;
	unsigned int i;

	for (i = 0; i < RLIM_NLIMITS; i++) {
		context->limits[i] = rlimit(i);
		if (i == resource)
			context->hard_limit = rlimit_max(i);
	}
	if (call->ret == -EMFILE && has_free_fd())
		context->flags |= SYSBEAUTY_CONTEXT_HAS_FREE_FD;
	if (!mm)
		return;
	context->mapped = (u64)READ_ONCE(mm->total_vm) << PAGE_SHIFT;
	context->data = (u64)READ_ONCE(mm->data_vm) << PAGE_SHIFT;
	context->locked = (u64)READ_ONCE(mm->locked_vm) << PAGE_SHIFT;
	context->nr_mappings = READ_ONCE(mm->map_count);
}

static void add_namespaces(struct sysbeauty_context *context, int *work)
{
	struct fs_struct *fs = current->fs;
	struct path path;

	if (sb_read_fs_path(fs, &fs->root, &path, work))
		context->root = sb_place_of(&path);
	if (sb_read_fs_path(fs, &fs->pwd, &path, work) && d_unlinked(path.dentry))
		context->flags |= SYSBEAUTY_CONTEXT_CWD_DELETED;
	if (current->nsproxy->net_ns)
		context->network = current->nsproxy->net_ns->ns.inum;
}

static long describe_file(struct sb_capture *cap, struct file *file, void *arg)
{
	const struct socket *socket = sb_socket_of(file);
	const struct inode *inode = file_inode(file);
	struct sysbeauty_context *context = arg;

	context->file = (struct sysbeauty_open_file){
		.inode = inode->i_ino,
		.position = READ_ONCE(file->f_pos),
		.major = MAJOR(inode->i_sb->s_dev),
		.minor = MINOR(inode->i_sb->s_dev),
		.mode = inode->i_mode,
		.flags = READ_ONCE(file->f_flags),
		.block_size = sb_block_size_under(inode),
		.socket_type = socket ? socket->type : 0,
	};
	if (socket && socket->sk)
		context->network = sock_net(socket->sk)->ns.inum;
	return 0;
}

static void add_target(struct sysbeauty_target *target, const struct sb_task_name *name)
{
	const struct task_struct *task = sb_find_task(name->host_pid);

	if (!task)
		return;
	memcpy(target->comm, name->comm, sizeof(target->comm));
	target->pid = name->host_pid;
	target->uid = __kuid_val(__task_cred(task)->uid);
	target->saved_uid = __kuid_val(__task_cred(task)->suid);
}

static void add_open_how(struct sysbeauty_context *context, struct sb_view *view)
{
	const struct sb_fact *how = sb_fact_in(view, OPEN_HOW_SLOT, SB_FACT_MEMORY,
					       view->call->args[OPEN_HOW_SLOT]);

	if (!how || how->len < OPEN_HOW_SIZE_VER0)
		return;
	context->open_flags = sb_load_member(sb_bytes_of(how), struct open_how, flags);
	context->resolve = sb_load_member(sb_bytes_of(how), struct open_how, resolve);
	context->flags |= SYSBEAUTY_CONTEXT_HAS_HOW;
}

static void add_arguments(struct sysbeauty_context *context, struct sb_capture *cap)
{
	const struct sb_fact *file = sb_first_fact(&cap->view, SB_FACT_FILE);
	const struct sb_fact *task = sb_first_fact(&cap->view, SB_FACT_TASK);

	if (file)
		sb_look_at_file(cap, (int)file->key, describe_file, context);
	if (task)
		add_target(&context->target, (const struct sb_task_name *)task->data);
	if (is_named(cap->view.call, "openat2"))
		add_open_how(context, &cap->view);
}

/*
 * Appends the path of @cgroup to @fact, unless that is the root or the path is too long. A cgroup
 * of version 1 can be renamed, which frees its name at once on older kernels, so it has no path.
 */
static void add_cgroup(struct sb_fact *fact, struct cgroup *cgroup)
{
	int depth = cgroup && sb_is_cgroup2(cgroup) ? sb_cgroup_level(cgroup) : 0, level;
	size_t len = fact->len;

	if (depth > CGROUP_LEVELS_MAX)
		return;
	for (level = 1; level <= depth; level++) {
		const char *name = sb_cgroup_name(sb_cgroup_at(cgroup, level));
		size_t name_len = strlen(name);

		if (len + 1 + name_len > CONTEXT_SIZE)
			return;
		fact->data[len++] = '/';
		memcpy(fact->data + len, name, name_len);
		len += name_len;
	}
	fact->len = len;
}

/* Returns NULL if there is no room. That does not mark the call as cut, since its line is whole. */
static struct sb_fact *begin_context(struct sb_capture *cap)
{
	struct sb_fact *fact;

	if (sb_capture_room(cap) < CONTEXT_SIZE)
		return NULL;
	cap->view.slot = SB_NOTES;
	fact = sb_fact_begin(cap, SB_FACT_CONTEXT, 0, sizeof(struct sysbeauty_context));
	if (fact)
		memset(fact->data, 0, fact->len);
	return fact;
}

static bool capture_context(struct sb_capture *cap)
{
	const struct sb_call *call = cap->view.call;
	struct sysbeauty_context *context;
	struct sb_fact *fact;

	fact = sb_afford(&cap->view.work, CONTEXT_COST, SB_UNTIL_DEFER) ? begin_context(cap) : NULL;
	if (!fact)
		return false;
	context = (struct sysbeauty_context *)fact->data;
	rcu_read_lock();
	add_credentials(context);
	add_limits(context, call);
	add_namespaces(context, &cap->view.work);
	add_arguments(context, cap);
	if (sb_syscalls[call->id].flags & SB_FORKS)
		add_cgroup(fact, sb_pids_cgroup_of(current));
	rcu_read_unlock();
	sb_fact_commit(cap, fact);
	return true;
}

/* Adds the context of a failed call for each instance that asks for it, or counts its lack. */
void sb_add_context(struct sb_call_ctx *ctx)
{
	struct sb_instance *instance;

	lockdep_assert_preemption_disabled();
	sb_for_each_instance(instance, ctx->masks->wanting & ~ctx->masks->lineless) {
		if (!READ_ONCE(instance->filter.causes) || !may_have_a_cause(ctx->call))
			continue;
		sb_set_fact_owner(ctx, instance);
		if (!is_within_allowance(instance, ctx) || !capture_context(ctx->cap))
			atomic64_inc(&instance->losses.unexamined);
	}
	sb_set_fact_owner(ctx, NULL);
}

/*
 * Adds a context to the end of the current process, if the OOM killer has chosen it. Its memory is
 * free by now, so the machine had enough only if more than that is available.
 */
void sb_add_oom_context(struct sb_capture *cap)
{
	struct sb_fact *fact = tsk_is_oom_victim(current) ? begin_context(cap) : NULL;
	struct sysbeauty_context *context;

	if (!fact)
		return;
	context = (struct sysbeauty_context *)fact->data;
	context->flags = SYSBEAUTY_CONTEXT_OOM;
	if (si_mem_available() < current->signal->maxrss + totalram_pages() / 16)
		context->flags |= SYSBEAUTY_CONTEXT_MACHINE_SHORT;
	rcu_read_lock();
	add_cgroup(fact, sb_exhausted_cgroup(current, CGROUP_LEVELS_MAX, &context->memory_max));
	rcu_read_unlock();
	sb_fact_commit(cap, fact);
}
