// SPDX-License-Identifier: GPL-2.0
/* Sums threads up by program, and prints a table for each: a row for each state and object. */
#include "breakdown.h"
#include "config/options.h"
#include "formats/format.h"
#include "ledger.h"
#include "report.h"

#define PROGRAMS_MAX	1024
/* Further rows of a program lose their object, and further sites of a row are not told apart. */
#define ROWS_MAX	256
#define SITES_MAX	64

#define PROGRAMS_SHOWN	8
#define ROWS_SHOWN	10
#define SITES_SHOWN	3
#define SITE_FRAMES	2
/* These are percentages. A thread is busy if that much of its time is not idle. */
#define ROW_MIN		1
#define SITE_MIN	5
#define SOLE_SITE_MIN	90
#define BUSY_MIN	1

/* The time of one row at the same few innermost functions. */
struct site {
	char *text;		/* that of its largest part */
	__u64 ns, largest;
};

struct row {
	enum state on;
	bool is_idle;
	char *what;		/* a shared text, or NULL */
	bool is_likely;
	__u64 ns;
	__u64 state_ns;		/* of all rows in its state; it is set only for sorting */
	struct majority other;
	GHashTable *sites;	/* by their functions */
};

struct program {
	char name[COMM_SIZE];
	pid_t pid;		/* the lowest */
	__u64 nr_processes;
	__u64 since, until;
	__u64 nr_busy_threads, nr_idle_threads;
	__u64 busy, idle;
	__u64 own;		/* the part of @busy that it did not spend waiting for children */
	GHashTable *rows;
	__u64 last_use;
};

struct programs {
	GHashTable *table;
	__u64 nr_uses;
	__u64 dropped, shortfall;
};

static guint hash_row(const void *row)
{
	return ((const struct row *)row)->on + g_direct_hash(((const struct row *)row)->what);
}

static gboolean are_same_row(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->on == b->on && a->is_idle == b->is_idle && a->what == b->what;
}

static void release_site(void *site)
{
	g_free(((struct site *)site)->text);
	g_free(site);
}

static void release_row(void *row)
{
	text_unref(((struct row *)row)->what);
	g_hash_table_unref(((struct row *)row)->sites);
	g_free(row);
}

static void release_program(void *program)
{
	g_hash_table_unref(((struct program *)program)->rows);
	g_free(program);
}

struct programs *programs_create(void)
{
	struct programs *programs = g_new0(struct programs, 1);

	/* A program begins with its name, so it is its own key. */
	programs->table = g_hash_table_new_full(g_str_hash, g_str_equal, release_program, NULL);
	return programs;
}

void programs_destroy(struct programs *programs)
{
	g_hash_table_unref(programs->table);
	g_free(programs);
}

static int by_own_time(const void *left, const void *right)
{
	const struct program *a = *(const struct program *const *)left;
	const struct program *b = *(const struct program *const *)right;

	return order_of(b->own, a->own) ?: strcmp(a->name, b->name);
}

static __u64 add_to_dropped(void *programs, const void *program)
{
	((struct programs *)programs)->dropped += ((const struct program *)program)->busy;
	return ((const struct program *)program)->busy;
}

static struct program *program_of(struct programs *programs, const struct life *life)
{
	static const struct row_limit limit = {
		PROGRAMS_MAX, by_own_time, offsetof(struct program, last_use), add_to_dropped,
	};
	const char *name = *life->process->name ? life->process->name : comm_of(&life->thread);
	struct program *program = g_hash_table_lookup(programs->table, name);

	if (!program) {
		programs->shortfall += limit_rows(programs->table, &limit, programs);
		program = g_new0(struct program, 1);
		g_strlcpy(program->name, name, sizeof(program->name));
		program->pid = life->thread.pid;
		program->since = life->since;
		program->rows = g_hash_table_new_full(hash_row, are_same_row, release_row, NULL);
		g_hash_table_add(programs->table, program);
	}
	program->last_use = ++programs->nr_uses;
	return program;
}

static struct row *row_of(struct program *program, const struct part *part)
{
	struct row key = { .on = part->on, .is_idle = part->is_idle, .what = part->what };
	struct row *row = g_hash_table_lookup(program->rows, &key);

	if (!row && g_hash_table_size(program->rows) >= ROWS_MAX) {
		key.what = NULL;
		row = g_hash_table_lookup(program->rows, &key);
	}
	if (row)
		return row;
	text_ref(key.what);
	key.sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_site);
	row = g_memdup2(&key, sizeof(key));
	g_hash_table_add(program->rows, row);
	return row;
}

static void add_to_site(struct row *row, const struct part *part)
{
	const char *call = part->is_of_samples && part->call ? part->call->text : NULL;
	char *key = site_text(part->stack, call, SITE_FRAMES, false);
	struct site *site = g_hash_table_lookup(row->sites, key);

	if (!site && *key && g_hash_table_size(row->sites) < SITES_MAX) {
		site = g_new0(struct site, 1);
		g_hash_table_insert(row->sites, g_steal_pointer(&key), site);
	}
	g_free(key);
	if (!site)
		return;
	site->ns += part->ns;
	if (part->ns >= site->largest) {
		site->largest = part->ns;
		g_free(site->text);
		site->text = site_text(part->stack, call, SITE_FRAMES, true);
	}
}

void programs_add(struct programs *programs, const struct life *life, const GPtrArray *parts)
{
	struct program *program = program_of(programs, life);
	const struct part *part;
	__u64 busy = 0;

	for_each_pointer(part, parts) {
		struct row *row = row_of(program, part);

		row->ns += part->ns;
		row->is_likely |= part->is_likely;
		if (part->other.thread.pid)
			vote_for(&row->other, &part->other.thread, part->other.lead);
		add_to_site(row, part);
		busy += part->is_idle ? 0 : part->ns;
		program->own += part->is_idle || part->on == ON_CHILD ? 0 : part->ns;
	}
	program->pid = MIN(program->pid, life->thread.pid);
	program->nr_processes += life->thread.tid == life->thread.pid;
	program->since = MIN(program->since, life->since);
	program->until = MAX(program->until, life->until);
	program->busy += busy;
	program->idle += life->until - life->since - busy;
	program->nr_busy_threads += busy && busy >= (life->until - life->since) / 100 * BUSY_MIN;
	program->nr_idle_threads += busy < life->until - life->since;
}

static int by_time(const void *left, const void *right)
{
	const struct site *a = *(const struct site *const *)left;
	const struct site *b = *(const struct site *const *)right;

	return order_of(b->ns, a->ns) ?: strcmp(a->text, b->text);
}

/* A state that is spread over many objects still comes before one that has less time in all. */
static int by_state_and_time(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;

	return order_of(a->is_idle, b->is_idle) ?: order_of(b->state_ns, a->state_ns) ?:
	       order_of(a->on, b->on) ?: order_of(b->ns, a->ns) ?: g_strcmp0(a->what, b->what);
}

static GPtrArray *rows_in_order(const struct program *program)
{
	__u64 totals[NR_STATES][2] = {};
	struct row *row;

	for_each_value(row, program->rows)
		totals[row->on][row->is_idle] += row->ns;
	for_each_value(row, program->rows)
		row->state_ns = totals[row->on][row->is_idle];
	return sorted_rows(program->rows, by_state_and_time);
}

static double percent(__u64 part, __u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void put_cells(const struct program *program, const struct row *row, const char *what)
{
	fprintf(out, "%8.1f ", (double)row->ns / NSEC_PER_MSEC);
	if (row->is_idle)
		fputs(" idle ", out);
	else
		fprintf(out, "%4.0f%% ", percent(row->ns, program->busy));
	fprintf(out, "%s%-*s%s%s%s", paint(BOLD), *what ? 10 : 0, state_name_of(row->on),
		*what ? " " : "",
		paint(PLAIN), what);
}

static void put_row(const struct program *program, const struct row *row)
{
	g_autofree char *object = what_text(row->on, row->what, &row->other.thread);
	g_autofree char *what = g_strconcat(row->is_likely ? "likely " : "", object, NULL);
	GPtrArray *sites = sorted_rows(row->sites, by_time);
	const struct site *site = sites->len ? sites->pdata[0] : NULL;
	size_t shown = 0;

	put_cells(program, row, what);
	if (site && percent(site->ns, row->ns) >= SOLE_SITE_MIN) {
		fprintf(out, "  %s%s%s", paint(CYAN), site->text, paint(PLAIN));
		g_ptr_array_set_size(sites, 0);
	}
	fputc('\n', out);
	for_each_pointer(site, sites)
		if (percent(site->ns, row->ns) >= (shown ? SITE_MIN : ROW_MIN))
			if (shown++ < SITES_SHOWN || options.lists_all)
				fprintf(out, "%20.0f%% %s%s%s\n", percent(site->ns, row->ns),
					paint(CYAN), site->text, paint(PLAIN));
	g_ptr_array_unref(sites);
}

static bool is_shown(const struct program *program, const struct row *row, size_t nr_shown)
{
	return options.lists_all || !nr_shown ||
	       (nr_shown < ROWS_SHOWN && percent(row->ns, program->busy) >= ROW_MIN);
}

/* The small rows of a state are summed up in one, if that is worth a line. */
static void put_rows(const struct program *program)
{
	GPtrArray *rows = rows_in_order(program);
	size_t nr_shown = 0, nr_small = 0;
	struct row small = {};
	const struct row *row;

	for_each_pointer(row, rows) {
		const struct row *next = rows->pdata[MIN(at_row + 1, rows->len - 1)];

		if (row->is_idle && !options.lists_all)
			break;
		if (is_shown(program, row, nr_shown)) {
			put_row(program, row);
			nr_shown++;
			continue;
		}
		small = (struct row){ .on = row->on, .ns = small.ns + row->ns };
		nr_small++;
		if (next != row && next->on == row->on && !next->is_idle)
			continue;
		if (percent(small.ns, program->busy) >= ROW_MIN && nr_small == 1) {
			put_row(program, row);
		} else if (percent(small.ns, program->busy) >= ROW_MIN) {
			g_autofree char *what = g_strdup_printf("%zu more", nr_small);

			put_cells(program, &small, what);
			fputc('\n', out);
		}
		small.ns = 0;
		nr_small = 0;
	}
	g_ptr_array_unref(rows);
}

static const char *plural(__u64 count)
{
	return count == 1 ? "" : "s";
}

static void put_program(const struct program *program)
{
	fprintf(out, "%s%s/%d%s", paint(BOLD), program->name, program->pid, paint(PLAIN));
	if (program->nr_processes > 1)
		fprintf(out, " and %llu more of that name", program->nr_processes - 1);
	fprintf(out, ", %.1f s, %llu busy thread%s\ntotal_ms share on         what\n",
		(double)(program->until - program->since) / NSEC_PER_SEC, program->nr_busy_threads,
		plural(program->nr_busy_threads));
	put_rows(program);
	if (program->idle)
		fprintf(out, "idle: %llu thread%s, %.1f s%s\n", program->nr_idle_threads,
			plural(program->nr_idle_threads), (double)program->idle / NSEC_PER_SEC,
			options.lists_all ? "" : "; --all lists them");
}

void programs_print(const struct programs *programs)
{
	GPtrArray *sorted = sorted_rows(programs->table, by_own_time);
	const struct program *program;
	__u64 nr_shown = 0, rest = 0;

	for_each_pointer(program, sorted) {
		if (nr_shown == PROGRAMS_SHOWN && !options.lists_all) {
			rest += program->busy;
			continue;
		}
		fputs(nr_shown++ ? "\n" : "", out);
		put_program(program);
	}
	if (nr_shown < sorted->len)
		fprintf(out, "\n%llu more programs were busy for %.1f s; --all lists them\n",
			sorted->len - nr_shown, (double)rest / NSEC_PER_SEC);
	if (programs->dropped)
		fprintf(out, "# %.3f s are left out, %s; any may lack up to %.3f s\n",
			(double)programs->dropped / NSEC_PER_SEC,
			"because there were too many programs",
			(double)programs->shortfall / NSEC_PER_SEC);
	g_ptr_array_unref(sorted);
}
