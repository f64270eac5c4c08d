// SPDX-License-Identifier: GPL-2.0
/* top's table on a terminal. */
#include <curses.h>
#include <locale.h>
#include <sys/ioctl.h>

#include "formats/format.h"
#include "top.h"

static bool is_open;

/* A cell that would not fit whole is left out, since half a number reads as another number. */
static void G_GNUC_PRINTF(4, 5) draw_cell(int y, int *x, int width, const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (*x + ABS(width) <= COLS) {
		mvprintw(y, *x, "%*s", width, text);
		if (width < 0 && (getcury(stdscr) > y || getcurx(stdscr) > *x - width)) {
			mvaddch(y, *x - width - 1, '>');
			clrtobot();
		}
	}
	*x += ABS(width) + 1;
}

/* If @row is NULL, it draws the headings. */
static void draw_row(int y, const struct top_row *row, const struct top_period *period)
{
	int x = 0, name = COLS < 60 ? -9 : -15, call = COLS < 60 ? -11 : -18;

	move(y, 0);
	clrtoeol();
	if (!row) {
		draw_cell(y, &x, 7, "PID");
		draw_cell(y, &x, name, "COMM");
		draw_cell(y, &x, call, "CALL");
		draw_cell(y, &x, 8, "CALLS/S");
		draw_cell(y, &x, 8, "LOST_MS");
		draw_cell(y, &x, -10, "ON");
		draw_cell(y, &x, 8, "ERRORS/S");
		draw_cell(y, &x, 9, "AVG_MS");
		draw_cell(y, &x, 9, "MAX_MS");
		return;
	}
	draw_cell(y, &x, 7, "%d", row->process->pid);
	draw_cell(y, &x, name, "%s", row->comm);
	draw_cell(y, &x, call, "%s", row->call->text);
	draw_cell(y, &x, 8, "%.0f", per_second(row->calls, period));
	draw_cell(y, &x, 8, "%.1f", (double)row->lost / NSEC_PER_MSEC);
	draw_cell(y, &x, -10, "%s", row->lost ? state_name_of(row->on) : "");
	draw_cell(y, &x, 8, "%.0f", per_second(row->errors, period));
	draw_cell(y, &x, 9, "%.3f",
		  (double)row->total / (double)MAX(row->timed, 1) / NSEC_PER_MSEC);
	draw_cell(y, &x, 9, "%.3f", (double)row->max / NSEC_PER_MSEC);
}

/* The period must have ended. */
void screen_draw(const struct top_period *period, bool owns_keyboard)
{
	__u64 calls = period->dropped_calls;
	const struct top_row *row;
	char *title;
	int y = 2;

	for_each_pointer(row, period->rows)
		calls += row->calls;
	title = g_strdup_printf("%.0f calls/s, %llu lost, %s%u rows; %s quits",
				per_second(calls, period), period->lost,
				period->dropped_calls ? "more than " : "", period->rows->len,
				owns_keyboard ? "q" : "Ctrl-C");
	erase();
	mvaddnstr(0, 0, title, COLS);
	attron(A_REVERSE);
	draw_row(1, NULL, period);
	attroff(A_REVERSE);
	for_each_pointer(row, period->rows)
		if (y < LINES)
			draw_row(y++, row, period);
	refresh();
	g_free(title);
}

/* Returns true if the terminal has another size now, so that it has to be drawn again. */
bool screen_follow_size(void)
{
	struct winsize size;

	if (ioctl(output_fd(), TIOCGWINSZ, &size) || !size.ws_row ||
	    !is_term_resized(size.ws_row, size.ws_col))
		return false;
	resizeterm(size.ws_row, size.ws_col);
	clearok(curscr, true);
	return true;
}

bool screen_was_told_to_quit(void)
{
	return getch() == 'q';
}

void screen_close(void)
{
	if (is_open)
		endwin();
	is_open = false;
}

/* Returns false if the output is not a terminal that can show it. */
bool screen_open(bool owns_keyboard)
{
	if (!isatty(output_fd()) || is(getenv("TERM"), "dumb"))
		return false;
	setlocale(LC_CTYPE, "");
	is_open = newterm(NULL, fdopen(output_fd(), "w"), stdin);
	if (!is_open)
		return false;
	atexit(screen_close);
	if (owns_keyboard) {
		cbreak();
		noecho();
		nodelay(stdscr, true);
	} else {
		reset_shell_mode();
	}
	curs_set(0);
	return true;
}
