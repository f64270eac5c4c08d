// SPDX-License-Identifier: GPL-2.0
/* Finds the lock of Python's that a futex belongs to, and its owner. */
#include "python.h"

/* The members of a Lock or an RLock. The first is a pointer to a semaphore, or a mutex itself. */
#define LOCK_ITSELF	16
#define LOCK_OWNER	24
#define METHOD_SELF	24
/* The members of the GIL's struct, which also holds the futexes. */
#define GIL_HOLDER	8
#define GIL_IS_LOCKED	16
#define GIL_SIZE	224
#define VALUES_MAX	256

static bool find_gil(struct python *python, __u64 futex, struct lock_account *lock)
{
	const struct thread_offsets *offsets = &python->layout.threads;
	struct memory *memory = python->memory;

	for_each_interpreter(interpreter, python) {
		__u64 gil = python->layout.minor >= 12 ?
				    word_at(memory, interpreter + offsets->gil) :
				    python->state + offsets->gil;
		__u64 holder = word_at(memory, gil + GIL_HOLDER);

		if (futex - gil >= GIL_SIZE)
			continue;
		*lock = (struct lock_account){
			.kind = SYSBEAUTY_LOCK_MUTEX, .what = "Python's GIL", .class = "GIL",
			.address = gil, .retries = true,
		};
		if (int_at(memory, gil + GIL_IS_LOCKED) == 1)
			lock->owner = python_tid_of(python,
						    word_at(memory, holder + offsets->pthread));
		return true;
	}
	return false;
}

static bool is_lock_of(struct python *python, __u64 object, __u64 futex)
{
	struct memory *memory = python->memory;

	return word_at(memory, object + LOCK_ITSELF) == futex ||
	       (python->layout.minor >= 13 &&
		word_at(memory, futex - LOCK_BEFORE_FUTEX) == object + LOCK_ITSELF);
}

/* Returns true, and fills in @lock, if @object is the lock that @futex belongs to. */
static bool try_object(struct python *python, __u64 object, __u64 futex, struct lock_account *lock)
{
	struct memory *memory = python->memory;

	if (!is_lock_of(python, object, futex) || !python_is_alive(memory, object))
		return false;
	/* A plain lock may be waited on by an idle thread, which only its callers can tell. */
	if (python_has_type(memory, object, "_thread.lock"))
		*lock = (struct lock_account){ .class = "Lock", .address = object };
	if (python_has_type(memory, object, "_thread.RLock"))
		*lock = (struct lock_account){
			.kind = SYSBEAUTY_LOCK_MUTEX, .what = "a Python RLock", .class = "RLock",
			.address = object,
			.owner = python_tid_of(python, word_at(memory, object + LOCK_OWNER)),
		};
	return lock->address;
}

/*
 * Nothing leads from a futex to its object. But the frame that waits has the lock, or one of its
 * bound methods, among its values, and the lock leads to the futex.
 */
void python_find_lock(struct python *python, __u64 frame, __u64 futex, struct lock_account *lock)
{
	struct memory *memory = python->memory;

	if (find_gil(python, futex, lock) || !frame)
		return;
	for (size_t i = 0; i < VALUES_MAX; i++) {
		__u64 value = reference_at(memory, frame + python->layout.frame.values + i * WORD);

		if (value &&
		    (try_object(python, value, futex, lock) ||
		     try_object(python, word_at(memory, value + METHOD_SELF), futex, lock)))
			return;
	}
}
