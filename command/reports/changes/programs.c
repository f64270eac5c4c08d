// SPDX-License-Identifier: GPL-2.0
/* What a run shows of its programs: their files, arguments and variables, and how they ended. */
#include <signal.h>
#include <sys/wait.h>

#include "changes.h"
#include "config/words.h"

#define OF_NOTES	7
#define STACKS_MAX	65536

/* These tell one login, terminal or start of a service from another, and nothing else. */
#define VARIABLES_OF_A_SESSION \
	"_ OLDPWD SHLVL SUDO_COMMAND SSH_CLIENT SSH_CONNECTION SSH_TTY SSH_AUTH_SOCK " \
	"SSH_AGENT_PID XDG_SESSION_ID INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID WINDOWID " \
	"TMUX TMUX_PANE STY GPG_TTY MAKE_TERMOUT MAKE_TERMERR"

static void take_argv(struct run *run, const struct event *event, const char *program)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const struct exec_list *argv = &event->call.exec->argv;
	const char *argument;

	/* An argument is quoted if it could be taken for two or for none. */
	for_each_string(argument, argv->strings) {
		const char *quote = !*argument || strchr(argument, ' ') ? "'" : "";

		g_string_append_printf(line, "%s%s%s%s", line->len ? " " : "", quote, argument,
				       quote);
	}
	if (argv->is_cut)
		g_string_append(line, " ...");
	run->has_cut_list |= argv->is_cut;
	note_observation(run, event, (struct observation){
		PROGRAMS, IF_BOTH, "arguments of", program, intern(run, line->str), .is_text = true,
	});
}

static void take_variable(struct run *run, const struct event *event, const char *program,
			  const char *variable)
{
	g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
	const char *value = after(variable + strlen(name), "=");

	run->has_values |= !!value;
	run->has_names |= !value;
	if (!is_among(name, VARIABLES_OF_A_SESSION))
		note_observation(run, event, (struct observation){
			VARIABLES, IF_BOTH_LIST, program, intern(run, name),
			value ? intern(run, value) : NULL, .is_text = true,
		});
}

static void take_variables(struct run *run, const struct event *event, const char *program)
{
	const struct exec_list *variables = &event->call.exec->variables;
	const char *variable;

	/* One list that was cut is enough to make the absence of a variable uncertain. */
	if (variables->is_cut || !g_hash_table_contains(run->listings, program))
		g_hash_table_insert(run->listings, (void *)program,
				    GINT_TO_POINTER(variables->is_cut ? LISTED_IN_PART : LISTED));
	run->has_cut_list |= variables->is_cut;
	for_each_string(variable, variables->strings)
		take_variable(run, event, program, variable);
}

void take_exec(struct run *run, const struct event *event)
{
	const struct call *call = &event->call;
	const struct file_use *given = file_in_argument(call, call->name->id == CALL_execveat);
	const struct file_use *real = file_in_argument(call, OF_NOTES);
	const char *program;

	if (!given || !*given->names[0])
		given = real;
	program = given ? path_of(run, given) : intern(run, "?");
	note_result(run, event, (struct observation){ PROGRAMS, IF_ANY, "run", .name = program });
	if (!has_returned(call) || call->error)
		return;
	run->has_exec = true;
	note_observation(run, event, (struct observation){
		PROGRAMS, IF_BOTH, "file behind", program, real ? path_of(run, real) : program,
		.is_text = true,
	});
	if (call->exec && call->exec->argv.is_known)
		take_argv(run, event, program);
	/* The variables with which two runs began are compared even if their programs differ. */
	if (call->exec && call->exec->variables.is_known)
		take_variables(run, event, run->nr_calls == 1 ? intern(run, "") : program);
}

static const char *signal_name(struct run *run, int number)
{
	g_autofree char *name = sigabbrev_np(number) ?
				g_strconcat("SIG", sigabbrev_np(number), NULL) :
				g_strdup_printf("signal %d", number);

	return intern(run, name);
}

void take_exit(struct run *run, const struct event *event)
{
	/* Any thread can be the last one, so the process goes by the name of its main thread. */
	const struct thread_state *leader =
		g_hash_table_lookup(run->threads, GINT_TO_POINTER(event->thread.pid));
	int status = event->exit.status;
	char outcome[64];

	if (!leader || event->thread.tid == event->thread.pid)
		leader = state_of_thread(run, &event->thread);
	if (WIFEXITED(status))
		snprintf(outcome, sizeof(outcome), "exited with %d", WEXITSTATUS(status));
	else
		snprintf(outcome, sizeof(outcome), "killed by %s",
			 signal_name(run, WTERMSIG(status)));
	note_observation(run, event, (struct observation){
		PROGRAMS, IF_BOTH, "end of", leader->name, intern(run, outcome),
		.is_failure = status,
	});
	g_hash_table_remove(run->threads, GINT_TO_POINTER(event->thread.pid));
}

void take_signal(struct run *run, const struct event *event)
{
	switch (event->signal.number) {
	/* Timers, runtimes and children send these at times that never repeat. */
	case SIGCHLD:
	case SIGALRM:
	case SIGVTALRM:
	case SIGPROF:
	case SIGURG:
	case SIGWINCH:
	case SIGIO:
		return;
	default:
		if (sigabbrev_np(event->signal.number))
			note_observation(run, event, (struct observation){
				RESULTS, IF_ANY, "signal", signal_name(run, event->signal.number),
				.outcome = intern(run, "delivered"),
			});
	}
}

static void take_build_id(struct run *run, const struct event *event, const struct frame *frame)
{
	g_autofree char *bytes = unescaped(frame->path);
	const char *path = intern(run, bytes), *build_id = intern(run, frame->build_id);

	g_hash_table_insert(run->build_ids, (void *)path, (void *)build_id);
	note_observation(run, event, (struct observation){
		FILES, IF_BOTH_READ, "build id of", path, .outcome = build_id,
	});
}

/* Callers carry the build ids of their files, which tell two builds of one path apart. */
void take_callers(struct run *run, const struct event *event)
{
	const struct frame *frame;

	if (g_hash_table_contains(run->stacks, event->stack))
		return;
	if (g_hash_table_size(run->stacks) >= STACKS_MAX)
		g_hash_table_remove_all(run->stacks);
	add_to_set(run->stacks, stack_ref(event->stack));
	for_each_element(frame, event->stack->given)
		if (frame->path && *frame->path == '/' && frame->build_id && *frame->build_id)
			take_build_id(run, event, frame);
}
