// SPDX-License-Identifier: GPL-2.0
#include "settings.h"
#include "triggers.h"
#include "words.h"

/* The module cannot tell of anything shorter, and holds a longer time in no parameter. */
#define DURATION_MIN	(10 * NSEC_PER_MSEC)
#define DURATION_MAX	(3600 * NSEC_PER_SEC)

const char *const trigger_names[] = { "slow", "request", "crash", "error", "deadlock" };

struct catch_options catch_options = { .keep = 30 * NSEC_PER_SEC, .max_size = 1 << 30 };

static void note_option(const char *name)
{
	catch_options.first_given = catch_options.first_given ?: name;
}

static __u64 limit_in(const char *name, const char *text)
{
	__u64 duration = duration_in(name, text);

	if (duration < DURATION_MIN || duration > DURATION_MAX)
		die("bad value for %s: \"%s\": it must be from 10ms to 1h", name, text);
	return duration;
}

static enum trigger trigger_named(const char *name)
{
	static const char all[] = "slow request crash error deadlock";
	enum trigger trigger = 0;

	while (trigger < NR_TRIGGERS && !is(name, trigger_names[trigger]))
		trigger++;
	if (trigger == NR_TRIGGERS)
		die("unknown trigger '%s'%s", name, *suggestion_for(name, all) ?
		    suggestion_for(name, all) :
		    "; choose from slow=DURATION, request=DURATION, crash, error=ERRNO, deadlock");
	return trigger;
}

static void take_trigger(char *word)
{
	const char *name = strsep(&word, "="), *value = word;
	enum trigger trigger = trigger_named(name);
	bool takes_value = trigger != TRIGGER_CRASH && trigger != TRIGGER_DEADLOCK;
	char *errors = catch_options.errors;

	if (takes_value && (!value || !*value))
		die("the trigger %s needs a value, as in %s=%s", name, name,
		    trigger == TRIGGER_ERROR ? "ENOSPC" : "1s");
	if (!takes_value && value)
		die("the trigger %s takes no value", name);
	catch_options.triggers |= 1U << trigger;
	if (trigger == TRIGGER_SLOW)
		catch_options.slow = limit_in(name, value);
	else if (trigger == TRIGGER_REQUEST)
		catch_options.request = limit_in(name, value);
	if (trigger != TRIGGER_ERROR)
		return;
	catch_options.errors = g_strconcat(value, errors ? "," : NULL, errors, NULL);
	g_free(errors);
}

void take_triggers(const char *list)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", ", -1);
	bool has_any = false;

	note_option("--on");
	for (char **word = words; *word; word++) {
		has_any |= **word;
		if (**word)
			take_trigger(*word);
	}
	if (!has_any)
		die("--on needs a trigger; see sysbeauty --help");
}

void take_keep(const char *text)
{
	note_option("--keep");
	catch_options.keep = limit_in("--keep", text);
}

void take_max_size(const char *text)
{
	note_option("--max-size");
	catch_options.max_size = size_in("--max-size", text);
	if (!catch_options.max_size)
		die("--max-size must be more than 0");
}

void take_count(const char *text)
{
	guint64 count;

	note_option("--count");
	if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT32, &count, NULL))
		die("bad value for --count: \"%s\": not a whole number above 0", text);
	catch_options.count = count;
}
