// SPDX-License-Identifier: GPL-2.0
/* Lists the goroutines, and finds what each waits on. */
#include "go.h"

enum status { RUNNABLE = 1, RUNNING, IN_SYSCALL, WAITING, PREEMPTED = 9, LEAKED };
/* The collector sets this bit while it scans the stack. */
#define STATUS_SCANNED		0x1000
#define REASON_MAX		64
#define READINGS_MAX		3
/* The runtime's frames that lead from a lock or a poll to a wait have at most this many words. */
#define WAIT_WORDS		64
/* A pollDesc has the fd in its second word, and its waiters among the next few. */
#define POLL_FD			1
#define POLL_WORDS		8
/* Only the functions of the runtime and the standard library that lead to a wait tell its kind. */
#define INNERMOST		12

/* The first row with a function among the goroutine's innermost decides. */
static const struct wait {
	const char *function;
	const char *wait;
	enum { NO_OBJECT, SEMAPHORE, CHANNEL, FD } object;
	int lock_offset;	/* from the semaphore to the start of its lock */
} waits[] = {
	{ "sync.(*Mutex).Lock", "mutex", SEMAPHORE, -4 },
	{ "sync.(*RWMutex).Lock", "rwlock", SEMAPHORE, -8 },
	{ "sync.(*RWMutex).RLock", "rwlock", SEMAPHORE, -12 },
	{ "sync.(*WaitGroup).Wait", "group", SEMAPHORE, -8 },
	{ "sync.(*Cond).Wait", "condition", NO_OBJECT, 0 },
	{ "internal/poll.(*FD).Accept", "accept", FD, 0 },
	{ "internal/poll.(*pollDesc).waitWrite", "output", FD, 0 },
	{ "runtime.netpollblock", "input", FD, 0 },
	{ "runtime.chansend", "send", CHANNEL, 0 },
	{ "runtime.chanrecv", "receive", CHANNEL, 0 },
	{ "runtime.selectgo", "select", NO_OBJECT, 0 },
	{ "runtime.block", "select", NO_OBJECT, 0 },
	{ "time.Sleep", "sleep", NO_OBJECT, 0 },
	{ "os/signal.signal_recv", "signal", NO_OBJECT, 0 },
};

/* What must not change while a goroutine is read. */
struct standing {
	__u64 status, reason, id;
	struct go_registers registers;
};

static struct standing standing_of(const struct go *go, __u64 goroutine)
{
	const struct go_offsets *offsets = &go->offsets;
	struct memory *memory = go->memory;
	__u64 saved = goroutine + offsets->saved;
	__u64 syscall_sp = word_at(memory, goroutine + offsets->syscall_sp);

	return (struct standing){
		.status = int_at(memory, goroutine + offsets->status) & ~STATUS_SCANNED,
		.reason = byte_at(memory, goroutine + offsets->reason),
		.id = word_at(memory, goroutine + offsets->id),
		.registers = {
			.pc = word_at(memory, syscall_sp ? goroutine + offsets->syscall_pc :
							   saved + SAVED_PC),
			.sp = syscall_sp ?: word_at(memory, saved + SAVED_SP),
			.link = word_at(memory, saved + offsets->saved_link),
			.stack_high = word_at(memory, goroutine + STACK_HIGH),
		},
	};
}

static const char *reason_text(struct go *go, __u64 reason)
{
	__u64 string = go->reasons + reason * 2 * WORD;
	size_t len = go->reasons ? word_at(go->memory, string + WORD) : 0;

	if (!len || len > REASON_MAX)
		return "waiting";
	return keep_string(go->runtime.target,
			   string_at(go->memory, word_at(go->memory, string), len)) ?: "waiting";
}

static const struct wait *wait_in(const struct source_stack *stack)
{
	for (const struct wait *wait = waits; wait < waits + ARRAY_SIZE(waits); wait++)
		for (size_t i = 0; i < MIN(stack->count, INNERMOST); i++)
			if (is(stack->frames[i].function, wait->function))
				return wait;
	return NULL;
}

/*
 * Returns the struct with which the goroutine waits, or 0. The innermost frames point to it, and it
 * points back to the goroutine in one of its words from @first to @last.
 */
static __u64 struct_of_wait(const struct go *go, __u64 goroutine, const struct go_registers *at,
			    size_t first, size_t last)
{
	__u64 stack[WAIT_WORDS], words[POLL_WORDS];
	size_t count = MIN((at->stack_high - at->sp) / WORD, WAIT_WORDS);

	read_bytes(go->memory, at->sp, stack, count * WORD);
	for (size_t i = 0; i < count; i++) {
		/*
		 * Small numbers and return addresses are not worth a read, nor is the stack itself.
		 */
		if (stack[i] % WORD || stack[i] < go->module || stack[i] == goroutine ||
		    at->stack_high - stack[i] <= at->stack_high - at->sp ||
		    !read_bytes(go->memory, stack[i], words, (last + 1) * WORD))
			continue;
		for (size_t j = first; j <= last; j++)
			if (words[j] == goroutine)
				return stack[i];
	}
	return 0;
}

static void find_object(struct go *go, __u64 goroutine, const struct go_registers *at,
			const struct wait *wait, struct task_account *task)
{
	__u64 found = word_at(go->memory, goroutine + go->offsets.waiting);

	if (wait->object == FD) {
		found = struct_of_wait(go, goroutine, at, POLL_FD + 1, POLL_WORDS - 3);
		task->object = word_at(go->memory, found + POLL_FD * WORD);
		task->has_object = found && task->object <= INT_MAX;
	} else if (wait->object == SEMAPHORE) {
		found = found ?: struct_of_wait(go, goroutine, at, 0, 0);
		task->object = word_at(go->memory, found + go->offsets.element);
		task->has_object = task->object;
		task->ticket = found;
		task->object += wait->lock_offset;
	} else if (wait->object == CHANNEL) {
		task->object = word_at(go->memory, found + go->offsets.channel);
		task->has_object = task->object;
	}
}

static void read_goroutine(struct go *go, __u64 goroutine, const struct standing *standing,
			   struct task_account *task)
{
	const struct wait *wait;

	*task = (struct task_account){ .state = "running", .wait = "running" };
	if (standing->status == RUNNING)
		return;
	go_walk_stack(go, standing->registers, &task->stack);
	if (standing->status == RUNNABLE || standing->status == PREEMPTED) {
		task->state = "runnable";
		return;
	}
	wait = wait_in(&task->stack);
	task->state = standing->status == IN_SYSCALL ? "syscall" :
						       reason_text(go, standing->reason);
	task->wait = wait ? wait->wait : standing->status == IN_SYSCALL ? "call" : "other";
	if (wait && standing->status != IN_SYSCALL)
		find_object(go, goroutine, &standing->registers, wait, task);
}

/* The runtime's own goroutines begin in it, and stay there unless they run a finalizer. */
static bool is_of_runtime(struct go *go, __u64 goroutine, const struct source_stack *stack)
{
	g_autofree char *first = NULL;
	struct go_place place;

	for (size_t i = 0; i < stack->count; i++)
		if (!after(stack->frames[i].function, "runtime.") &&
		    !after(stack->frames[i].function, "unique."))
			return false;
	if (go_find_place(&go->table, word_at(go->memory, goroutine + go->offsets.started_at),
			  &place))
		first = go_function_name(&go->table, place.entry);
	return (after(first, "runtime.") || after(first, "unique.")) && !is(first, "runtime.main");
}

static bool is_alive(__u64 status)
{
	return (status >= RUNNABLE && status <= WAITING) || status == PREEMPTED || status == LEAKED;
}

/* One that keeps moving while it is read counts as running. */
static void take_goroutine(struct go *go, __u64 goroutine, struct listener *listener)
{
	struct standing before = standing_of(go, goroutine), now;
	struct task_account task;
	char id[24];

	for (int i = 1;; i++, before = now) {
		if (!is_alive(before.status))
			return;
		before.status = i > READINGS_MAX ? RUNNING : before.status;
		read_goroutine(go, goroutine, &before, &task);
		forget_memory(go->memory);
		now = standing_of(go, goroutine);
		if (before.status == RUNNING || !memcmp(&before, &now, sizeof(now)))
			break;
	}
	snprintf(id, sizeof(id), "%llu", before.id);
	task.name = id;
	if (!is_of_runtime(go, goroutine, &task.stack) && !is_exhausted(go->memory))
		listener->take_task(listener, &task);
}

void go_list_goroutines(struct runtime *runtime, struct listener *listener)
{
	struct go *go = (struct go *)runtime;
	__u64 count = word_at(go->memory, go->all + WORD);

	/* The list moves when it grows, so its address is read anew each time. */
	for (__u64 i = 0; i < count && !is_exhausted(go->memory); i++)
		take_goroutine(go, word_at(go->memory, word_at(go->memory, go->all) + i * WORD),
			       listener);
}
