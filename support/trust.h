/* Whether other users could change what a path leads to. Code that we run is kept only where they can't. The
 * core links this too. */
#ifndef TORNADO_SUPPORT_TRUST_H
#define TORNADO_SUPPORT_TRUST_H

#include <limits.h>
#include <stdbool.h>

typedef enum pl_trust {
    PL_TRUSTED,
    PL_NO_FOLDER,
    PL_OTHERS_OWN,
    PL_OTHERS_WRITE,
} pl_trust;

/* Follows `path` from the root. Each folder and link on the way must be the user's or the administrator's,
 * and no one else may be able to replace it, so the answer stays true. The folder at the end may be like
 * /tmp, in which others can add names but not take the user's.
 *
 * With `create`, missing folders are made, for the user alone. `reached` gets the folder's path without
 * links, or else that of the part at fault. */
pl_trust pl_trust_folder(const char *path, bool create, char reached[PATH_MAX]);

#endif
