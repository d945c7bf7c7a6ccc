"""The child process that reports which paths changed: first an empty list, once it is watching."""

import os
import sys

import watchfiles

from hybrid.child import Reply, run_child


def watch(reply: Reply, _: object) -> None:
    paths, watching = sys.argv[1:], False
    inodes = _inodes(paths)
    for changes in watchfiles.watch(
        *paths,
        watch_filter=None,
        debounce=400,
        step=80,
        rust_timeout=300,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        if not watching:
            reply({"paths": []})
        if changes:
            reply({"paths": sorted({path for _, path in changes})})
        if _inodes(paths) != inodes:  # removed or replaced: the watch is on the old one
            return
        watching = True


def _inodes(paths: list[str]) -> list[int]:
    return [os.stat(path).st_ino for path in paths]


if __name__ == "__main__":
    run_child(watch, "the folder cannot be watched ({})")
