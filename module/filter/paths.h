/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PATHS_H
#define SB_PATHS_H

#include "filter.h"

void sb_paths_capture_cwd(struct sb_capture *cap);
bool sb_paths_pass(const struct sb_list *paths, struct sb_view *view);

#endif
