/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SB_PATHS_H
#define SB_PATHS_H

#include "filter.h"

struct sb_verdict sb_paths_judge(const struct sb_list *paths, struct sb_view *view, bool lost_files);
void sb_paths_shrink(struct sb_capture *cap, size_t most);

#endif
