// SPDX-License-Identifier: GPL-2.0
/* top: which process makes which call how often, over the last second. */
#include <curses.h>
#include <locale.h>
#include <sys/ioctl.h>

#include "base/map.h"
#include "formats/format.h"
#include "options.h"

#define INTERVAL_NS	NSEC_PER_SEC

struct row {
	pid_t pid;
	char *comm, *call;
	__u64 calls, errors, timed, total, max;
};

struct period {
	struct map rows;
	__u64 start, end, lost;
};

/* The second that is being counted, the one that is shown, and the whole of a run that ends. */
static struct period counted, shown, whole;
static SCREEN *screen;

static bool has_an_end(void)
{
	return options.command || options.input;
}

static void count_in(struct period *period, const struct event *event)
{
	char *key = formatted("%d %s", event->thread.pid, event->name);
	struct row *row = map_find_or_make(&period->rows, TEXT_KEY(key), sizeof(*row));

	if (!row->comm ||
	    (event->thread.pid == event->thread.tid && !is(row->comm, event->thread.comm))) {
		free(row->comm);
		row->comm = xstrdup(event->thread.comm);
	}
	row->pid = event->thread.pid;
	row->call = row->call ?: xstrdup(event->name);
	row->calls++;
	row->errors += !!event->error;
	row->timed += event->state == CALL_DONE;
	row->total += event->duration;
	row->max = MAX(row->max, event->duration);
	free(key);
}

static void take(struct event *event)
{
	counted.lost += event->type == EVENT_LOST ? json_time(event->json, "count") : 0;
	partial_take(event);
	if (event->type != EVENT_CALL || event->state == CALL_RUNNING)
		return;
	if (screen || !has_an_end())
		count_in(&counted, event);
	if (has_an_end()) {
		count_in(&whole, event);
		whole.start = MIN(whole.start ?: event->start, event->start);
		whole.end = MAX(whole.end, event->start + event->duration);
	}
}

static int by_rate(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;

	return order_of(b->calls, a->calls) ?: order_of(a->pid, b->pid) ?: strcmp(a->call, b->call);
}

static double rate_of(__u64 count, const struct period *period)
{
	return (double)count * NSEC_PER_SEC / (double)MAX(period->end - period->start, 1);
}

static void put_table(struct period *period)
{
	static const struct column table[] = {
		{ "pid", .width = 7 }, { "comm", .width = -15 }, { "call", .width = -20 },
		{ "calls", .width = 9 }, { "errors", .width = 7 }, { "per_second", .width = 11 },
		{ "avg_ms", .width = 9 }, { "max_ms", .width = 9 }, {}
	};
	const struct row *row;

	sort(period->rows.values, period->rows.count, by_rate);
	table_begin(table);
	map_for_each(row, &period->rows) {
		cell_count(row->pid);
		cell_text(row->comm);
		cell_text(row->call);
		cell_count(row->calls);
		cell_count(row->errors);
		cell_tenths(rate_of(row->calls, period));
		cell_ms(row->total / MAX(row->timed, 1));
		cell_ms(row->max);
	}
	put_losses(&(struct losses){ .lost = period->lost });
}

/* A cell that would not fit whole is left out, since half a number reads as another. */
static void ATTRIBUTE_PRINTF(4, 5) draw_cell(int y, int *x, int width, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (*x + MAX(width, -width) <= COLS) {
		mvprintw(y, *x, "%*s", width, text);
		if (width < 0 && (getcury(stdscr) > y || getcurx(stdscr) > *x - width)) {
			mvaddch(y, *x - width - 1, '>');
			clrtobot();
		}
	}
	*x += MAX(width, -width) + 1;
}

static void draw_row(int y, const struct row *row)
{
	int x = 0, name = COLS < 60 ? -9 : -15, call = COLS < 60 ? -11 : -18;

	move(y, 0);
	clrtoeol();
	if (!row) {
		draw_cell(y, &x, 7, "PID");
		draw_cell(y, &x, name, "COMM");
		draw_cell(y, &x, call, "CALL");
		draw_cell(y, &x, 8, "CALLS/S");
		draw_cell(y, &x, 8, "ERRORS/S");
		draw_cell(y, &x, 9, "AVG_MS");
		draw_cell(y, &x, 9, "MAX_MS");
		return;
	}
	draw_cell(y, &x, 7, "%d", row->pid);
	draw_cell(y, &x, name, "%s", row->comm);
	draw_cell(y, &x, call, "%s", row->call);
	draw_cell(y, &x, 8, "%.0f", rate_of(row->calls, &shown));
	draw_cell(y, &x, 8, "%.0f", rate_of(row->errors, &shown));
	draw_cell(y, &x, 9, "%.3f",
		  (double)row->total / (double)MAX(row->timed, 1) / NSEC_PER_MSEC);
	draw_cell(y, &x, 9, "%.3f", (double)row->max / NSEC_PER_MSEC);
}

static void draw(void)
{
	const struct row *row;
	__u64 calls = 0;
	char *title;
	int y = 2;

	map_for_each(row, &shown.rows)
		calls += row->calls;
	title = formatted("%.0f calls/s, %llu lost, %zu rows; %s quits", rate_of(calls, &shown),
			  shown.lost, shown.rows.count, options.command ? "Ctrl-C" : "q");
	erase();
	mvaddnstr(0, 0, title, COLS);
	attron(A_REVERSE);
	draw_row(1, NULL);
	attroff(A_REVERSE);
	map_for_each(row, &shown.rows)
		if (y < LINES)
			draw_row(y++, row);
	refresh();
	free(title);
}

static void release(void *pointer)
{
	struct row *row = pointer;

	free(row->comm);
	free(row->call);
	free(row);
}

static bool tick(void)
{
	bool is_due = now_ns() - counted.start >= INTERVAL_NS;
	struct winsize size;

	if (is_due) {
		map_clear(&shown.rows, release);
		shown = counted;
		shown.end = now_ns();
		counted = (struct period){ .start = shown.end };
		sort(shown.rows.values, shown.rows.count, by_rate);
	}
	if (is_due && !screen && !has_an_end()) {
		put_table(&shown);
		fputs(display.is_json ? "" : "\n", out);
		fflush(out);
	}
	if (!screen)
		return true;
	if (!ioctl(output_fd(), TIOCGWINSZ, &size) && size.ws_row &&
	    is_term_resized(size.ws_row, size.ws_col)) {
		resizeterm(size.ws_row, size.ws_col);
		clearok(curscr, true);
		is_due = true;
	}
	if (is_due)
		draw();
	return options.command || getch() != 'q';
}

static void close_screen(void)
{
	if (screen)
		endwin();
	screen = NULL;
}

static void begin(void)
{
	counted.start = now_ns();
	if (options.input || display.is_json || !isatty(output_fd()) || is(getenv("TERM"), "dumb"))
		return;
	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, fdopen(output_fd(), "w"), stdin);
	if (!screen)
		return;
	atexit(close_screen);
	/* The keyboard is COMMAND's. */
	if (options.command) {
		reset_shell_mode();
	} else {
		cbreak();
		noecho();
		nodelay(stdscr, true);
	}
	curs_set(0);
	draw();
}

static void end(const struct losses *losses)
{
	bool had_screen = screen;

	close_screen();
	counted.end = now_ns();
	if (has_an_end())
		put_table(&whole);
	else if (!had_screen || options.nr_attached)
		put_table(&counted);
	if (!had_screen || has_an_end() || options.nr_attached)
		put_partial_calls();
	put_losses(losses);
}

const struct report top_report = {
	.name = "top",
	.help = "a live table of processes and calls",
	.wants_old_waits = true,
	.prepare = select_all_calls,
	.begin = begin,
	.take = take,
	.tick = tick,
	.end = end,
};
