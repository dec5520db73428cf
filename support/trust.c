/* Each step names a path whose folders have all been checked, so nobody can change it between two calls. */
#include "support/trust.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40, /* as in the kernel */
    ACCOUNT_BYTES = 1024
};

typedef struct walk {
    char *reached; /* with no slash at its end, so the root is empty */
    bool create;
    int links;
    uid_t administrator; /* the root's owner, who is "nobody" in a user namespace */
} walk;

/* Many systems give each user a group of their own, and then a umask that lets it write. With an access
 * list, the group's bits speak for whoever is on it. */
static bool is_own_group(const char *path, gid_t id)
{
    char user_text[ACCOUNT_BYTES], group_text[ACCOUNT_BYTES];
    struct passwd user_room, *user;
    struct group group_room, *group;
    getpwuid_r(geteuid(), &user_room, user_text, sizeof user_text, &user);
    getgrgid_r(id, &group_room, group_text, sizeof group_text, &group);
    return id != 0 && user && group && user->pw_gid == id && strcmp(user->pw_name, group->gr_name) == 0 &&
           !group->gr_mem[0] && getxattr(path, "system.posix_acl_access", NULL, 0) < 0;
}

static pl_trust judge(const walk *w, const char *path, const struct stat *status)
{
    mode_t mode = status->st_mode;
    if (!S_ISDIR(mode) && !S_ISLNK(mode))
        return PL_NO_FOLDER;
    if (status->st_uid != geteuid() && status->st_uid != 0 && status->st_uid != w->administrator)
        return PL_OTHERS_OWN;
    bool is_open = (mode & S_IWOTH) || ((mode & S_IWGRP) && !is_own_group(path, status->st_gid));
    return S_ISDIR(mode) && is_open && !(mode & S_ISVTX) ? PL_OTHERS_WRITE : PL_TRUSTED;
}

static void go_up(walk *w)
{
    *(strrchr(w->reached, '/') ?: w->reached) = '\0';
}

static pl_trust follow(walk *w, const char *path);

static pl_trust follow_link(walk *w, size_t bytes)
{
    /* Those of /proc don't tell their size. */
    char target[(bytes && bytes < PATH_MAX ? bytes : PATH_MAX) + 1];
    ssize_t length = readlink(w->reached, target, sizeof target);
    if (length <= 0 || (size_t)length == sizeof target || ++w->links > MAX_LINKS)
        return PL_NO_FOLDER;
    target[length] = '\0';
    go_up(w);
    return follow(w, target);
}

static pl_trust go_down(walk *w, const char *name, int length)
{
    int room = PATH_MAX - (int)strlen(w->reached);
    if (snprintf(w->reached + PATH_MAX - room, room, "/%.*s", length, name) >= room)
        return PL_NO_FOLDER;
    if (w->create)
        mkdir(w->reached, S_IRWXU);
    struct stat status;
    pl_trust trust = lstat(w->reached, &status) == 0 ? judge(w, w->reached, &status) : PL_NO_FOLDER;
    return trust == PL_TRUSTED && S_ISLNK(status.st_mode) ? follow_link(w, status.st_size) : trust;
}

static pl_trust follow(walk *w, const char *path)
{
    if (*path == '/')
        *w->reached = '\0';
    pl_trust trust = PL_TRUSTED;
    for (int length; trust == PL_TRUSTED && *(path += strspn(path, "/")); path += length) {
        length = (int)strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0)
            go_up(w);
        else if (length != 1 || *path != '.')
            trust = go_down(w, path, length);
    }
    return trust;
}

pl_trust pl_trust_folder(const char *path, bool create, char reached[PATH_MAX])
{
    char start[PATH_MAX] = "/";
    struct stat root;
    *reached = '\0';
    if (!*path || (*path != '/' && !getcwd(start, sizeof start)) || stat("/", &root) != 0)
        return PL_NO_FOLDER;
    walk w = {.reached = reached, .create = create, .administrator = root.st_uid};
    pl_trust trust = judge(&w, "/", &root) ?: follow(&w, start) ?: follow(&w, path);
    if (!*reached)
        memcpy(reached, "/", sizeof "/");
    return trust;
}
