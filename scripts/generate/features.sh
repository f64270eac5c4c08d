#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Usage: features.sh COMPILER [FLAG ...]
# Prints a macro for each optional feature that the target kernel has. Stable releases
# and distributions take such changes too, so the version number cannot tell.
set -eu

# compiles HEADER STATEMENT COMPILER [FLAG ...]
compiles()
{
	printf '#include <%s>\nvoid test(void *p);\nvoid test(void *p) { %s; }\n' "$1" "$2" | (
		shift 2
		"$@" -Wno-error -DKBUILD_MODNAME='"test"' -Werror=implicit-function-declaration \
			-Werror=incompatible-pointer-types -fsyntax-only -x c - 2>/dev/null
	)
}

# The tables have a layout for each ABI, and older headers keep the 32-bit types behind that option.
if ! compiles linux/compat.h '(void)sizeof(struct compat_rusage)' "$@" &&
	compiles linux/compat.h '' "$@"; then
	echo "sysbeauty needs a kernel as old as this one to have CONFIG_COMPAT" >&2
	exit 1
fi

while read -r macro header statement; do
	if compiles "$header" "$statement" "$@"; then
		echo "#define $macro"
	fi
done <<'END'
SB_HAVE_TASK___STATE linux/sched.h (void)((struct task_struct *)p)->__state
SB_HAVE_SWITCH_STATE trace/events/sched.h check_trace_callback_type_sched_switch((void (*)(void *, bool, struct task_struct *, struct task_struct *, unsigned int))p)
SB_HAVE_EXTACK_EVENT trace/events/netlink.h check_trace_callback_type_netlink_extack(p)
SB_HAVE_CONTENTION_EVENT trace/events/lock.h check_trace_callback_type_contention_begin(p)
SB_HAVE_FIRST_WAITER linux/rwsem.h (void)((struct rw_semaphore *)p)->first_waiter
SB_HAVE_RAW_MUTEX_GUARD linux/sched.h raw_spin_lock(&((struct mutex *)p)->wait_lock)
SB_HAVE_TTY_FLOW linux/tty.h (void)((struct tty_struct *)p)->flow.stopped
SB_HAVE_FS_SPINLOCK linux/fs_struct.h (void)((struct fs_struct *)p)->lock
SB_HAVE_LANDLOCK_H uapi/linux/landlock.h
SB_HAVE_PID_IDR linux/pid_namespace.h idr_get_next(&init_pid_ns.idr, p)
SB_HAVE_URING_TYPES linux/io_uring_types.h
SB_HAVE_VMA_LOOKUP linux/mm.h vma_lookup(p, 0)
SB_HAVE_GET_CTIME linux/fs.h inode_get_ctime(p)
SB_HAVE_SIZE_ADD linux/overflow.h (void)size_add(0, 0)
SB_HAVE_PATH_PERMISSION linux/fs.h path_permission(p, 0)
SB_HAVE_PATH_LOOKUP linux/namei.h vfs_path_lookup(p, p, p, 0, p)
SB_HAVE_GET_INODE_ACL linux/fs.h (void)((struct inode_operations *)p)->get_inode_acl
SB_HAVE_MNT_IDMAP linux/fs.h (void)make_vfsuid(mnt_idmap(p), p, INVALID_UID)
SB_HAVE_MNT_USER_NS linux/fs.h mnt_user_ns(p)
SB_HAVE_MEMCPY_FROM_PAGE linux/highmem.h memcpy_from_page(p, p, 0, 0)
SB_HAVE_LOOKUP_FD linux/fdtable.h files_lookup_fd_raw(p, 0)
SB_HAVE_FILE_REF linux/fs.h (void)((struct file *)p)->f_ref
SB_HAVE_NOFAULT linux/mm.h (void)FOLL_NOFAULT
SB_HAVE_RB_ADD linux/rbtree.h rb_add_cached(p, p, p)
SB_HAVE_PLAIN_SOCK_FROM_FILE linux/net.h sock_from_file(p)
SB_HAVE_FILE_USER_PATH linux/fs.h file_user_path(p)
SB_HAVE_GUP_WITHOUT_VMAS linux/mm.h get_user_pages_remote(p, 0, 0, 0, p, p)
SB_HAVE_FOLLOW_HUGETLB_PAGE linux/hugetlb.h (void)follow_hugetlb_page
SB_HAVE_FILELOCK_H linux/filelock.h
SB_HAVE_PARANOID_ANY linux/perf_event.h perf_paranoid_any()
SB_HAVE_PERF_SECURITY_MAX linux/perf_event.h (void)PERF_SECURITY_MAX
SB_HAVE_BPF_COMMON_ATTRS uapi/linux/bpf.h (void)BPF_COMMON_ATTRS
SB_HAVE_URING_SUBMIT_REQ trace/events/io_uring.h check_trace_callback_type_io_uring_submit_req(p)
SB_HAVE_URING_WHOLE_CQE trace/events/io_uring.h check_trace_callback_type_io_uring_complete((void (*)(void *, struct io_ring_ctx *, void *, struct io_uring_cqe *))p)
SB_HAVE_URING_FILE_ARRAY linux/io_uring_types.h (void)((struct io_ring_ctx *)p)->file_table.files
SB_HAVE_URING_TCTX linux/io_uring_types.h (void)((struct io_kiocb *)p)->tctx
SB_HAVE_URING_INT_FLAGS linux/io_uring_types.h (void)(((struct io_ring_ctx *)p)->int_flags & IO_RING_F_COMPAT)
SB_HAVE_PREPARE_EXEC trace/events/sched.h check_trace_callback_type_sched_prepare_exec(p)
SB_HAVE_TASK_FUTEX linux/sched.h (void)((struct task_struct *)p)->futex.robust_list
SB_HAVE_CPU_TIMERS_MUTEX linux/sched.h (void)((struct task_struct *)p)->posix_cputimers_work.mutex
SB_HAVE_MM_LOCK_SEQ linux/mm_types.h (void)((struct mm_struct *)p)->mm_lock_seq
SB_HAVE_MODULE_MEMORY linux/module.h (void)((struct module *)p)->mem[MOD_TEXT]
SB_HAVE_GROUP_DEAD trace/events/sched.h check_trace_callback_type_sched_process_exit((void (*)(void *, struct task_struct *, bool))p)
SB_HAVE_CONST_TCP_PROBE trace/events/tcp.h check_trace_callback_type_tcp_probe((void (*)(void *, struct sock *, const struct sk_buff *))p)
SB_HAVE_TASK_THROTTLED linux/sched.h (void)((struct task_struct *)p)->throttled
SB_HAVE_HRTIMER_SETUP linux/hrtimer.h hrtimer_setup(p, p, 0, 0)
SB_HAVE_HRTIMER_NOW_POINTER trace/events/timer.h check_trace_callback_type_hrtimer_expire_entry((void (*)(void *, struct hrtimer *, ktime_t *))p)
SB_HAVE_EXCEPTIONS_H trace/events/exceptions.h
SB_HAVE_U64_CLONE_FLAGS trace/events/task.h check_trace_callback_type_task_newtask((void (*)(void *, struct task_struct *, u64))p)
END
