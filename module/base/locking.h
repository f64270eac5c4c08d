/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Assertions for the locking rules that lockdep has no macro for on every supported kernel.
 * Like lockdep's own, they compile to nothing unless the kernel checks its locking.
 * Those for the settings lock depend on the kernel's configuration, and are in compat.h.
 */
#ifndef SB_LOCKING_H
#define SB_LOCKING_H

#include <linux/lockdep.h>
#include <linux/rcupdate.h>

/* The caller is in rcu_read_lock(), as the kernel's lookups of pids and tasks require. */
#define sb_assert_rcu_read_locked() \
	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "rcu_read_lock() is not held")

/* The caller holds up a grace period: it is in rcu_read_lock(), or has preemption off. */
#define sb_assert_in_rcu() \
	RCU_LOCKDEP_WARN(!rcu_read_lock_any_held(), "not in an RCU read-side critical section")

/* mmap_assert_locked() would make a test even without lockdep. */
#define sb_assert_mmap_locked(mm)	lockdep_assert_held(&(mm)->mmap_lock)

#endif
