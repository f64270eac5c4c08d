// SPDX-License-Identifier: GPL-2.0
/* To add a version, add the row that scripts/python_layout.c prints. */
#include "python.h"

static const struct python_layout layouts[] = {
	{
		.minor = 9, .ascii_text = 48, .wide_text = 72,
		.threads.first_interpreter = 32, .threads.next_interpreter = 0,
		.threads.collector = 616, .threads.next_thread = 8, .threads.pthread = 176,
		.threads.first_thread = 8, .threads.top_frame = 24, .threads.gil = 352,
		.frame.caller = 24, .frame.values = 360, .frame.code = 32, .frame.position = 104,
		.frame.top_value = 72,
		.code.lines = 120, .code.name = 112, .code.file = 104, .code.first_line = 40,
		.coroutine.frame = 16,
	},
	{
		.minor = 10, .ascii_text = 48, .wide_text = 72,
		.threads.first_interpreter = 32, .threads.next_interpreter = 0,
		.threads.collector = 616, .threads.next_thread = 8, .threads.pthread = 176,
		.threads.first_thread = 8, .threads.top_frame = 24, .threads.gil = 352,
		.frame.caller = 24, .frame.values = 352, .frame.code = 32, .frame.position = 96,
		.frame.top_value = 80, .frame.first_value = 64,
		.code.lines = 120, .code.name = 112, .code.file = 104, .code.first_line = 40,
		.coroutine.frame = 16,
	},
	{
		.minor = 11, .top_frame_within = 8, .ascii_text = 48, .wide_text = 72,
		.threads.first_interpreter = 40, .threads.next_interpreter = 0,
		.threads.collector = 648, .threads.next_thread = 8, .threads.pthread = 152,
		.threads.first_thread = 16, .threads.top_frame = 56, .threads.gil = 360,
		.frame.caller = 48, .frame.values = 72, .frame.code = 32, .frame.position = 56,
		.frame.mark = 68, .frame.top_value = 64,
		.code.lines = 136, .code.instructions = 184, .code.name = 120, .code.file = 112,
		.code.first_line = 72,
		.coroutine.frame = 80, .coroutine.state = 75,
	},
	{
		.minor = 12, .top_frame_within = 0, .ascii_text = 40, .wide_text = 56,
		.threads.first_interpreter = 40, .threads.next_interpreter = 0,
		.threads.collector = 112, .threads.next_thread = 8, .threads.pthread = 136,
		.threads.first_thread = 72, .threads.top_frame = 56, .threads.gil = 384,
		.frame.caller = 8, .frame.values = 72, .frame.code = 0, .frame.position = 56,
		.frame.mark = 70, .frame.top_value = 64,
		.code.lines = 136, .code.instructions = 192, .code.name = 120, .code.file = 112,
		.code.first_line = 68, .code.version = 92,
		.coroutine.frame = 72, .coroutine.state = 67,
	},
	{
		.minor = 13, .ascii_text = 40, .wide_text = 56,
		.threads.first_interpreter = 40, .threads.next_interpreter = 64,
		.threads.first_thread = 72, .threads.collector = 80, .threads.gil = 112,
		.threads.next_thread = 168, .threads.pthread = 192, .threads.top_frame = 184,
		.frame.caller = 8, .frame.values = 72, .frame.code = 0, .frame.position = 56,
		.frame.mark = 70, .frame.top_value = 64,
		.code.lines = 136, .code.instructions = 200, .code.name = 120, .code.file = 112,
		.code.first_line = 68, .code.version = 92,
		.coroutine.frame = 72, .coroutine.state = 67,
	},
	{
		.minor = 14, .ascii_text = 40, .wide_text = 56,
		.threads.first_interpreter = 40, .threads.next_interpreter = 64,
		.threads.first_thread = 72, .threads.collector = 88, .threads.gil = 120,
		.threads.next_thread = 192, .threads.pthread = 216, .threads.top_frame = 208,
		.frame.caller = 8, .frame.values = 80, .frame.code = 0, .frame.position = 56,
		.frame.mark = 74, .frame.top_value = 64,
		.code.lines = 136, .code.instructions = 208, .code.name = 120, .code.file = 112,
		.code.first_line = 68, .code.version = 92,
		.coroutine.frame = 72, .coroutine.state = 67,
	},
};

/* Returns the layout of CPython 3.@minor, or NULL. */
const struct python_layout *python_layout_of(unsigned int minor)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].minor == minor)
			return &layouts[i];
	return NULL;
}
