/* SPDX-License-Identifier: GPL-2.0 */
/* The output options. They are set before the first event, and do not change afterwards. */
#ifndef DISPLAY_H
#define DISPLAY_H

#include "base/base.h"

struct display {
	bool is_json;
	bool is_brief;		/* text only */
	bool is_wall_time;
	bool shows_zeros;
	bool drops_prefixes;	/* from text; JSON always has them */
	bool shows_names;	/* callers have the command's names, and not only the module's */
	bool looks_up_names;	/* for callers that lack them */
	bool has_colour;
	unsigned int depth;	/* how many of the module's frames to show */
	__u64 start;		/* of the run; brief lines count from it */
};

extern struct display display;

/* Sets the options from the text of the instance's parameters file. This is for a live run. */
void display_as_instance(const char *parameters_file);
/* Sets the options from the settings and validates them, for when there is no module to do so. */
void display_as_set(void);

#endif
