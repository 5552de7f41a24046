"""The process of one task: a pickled task comes in, and a pickled record goes out."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading

from git_trim.batch.work import perform


def main() -> None:
    task = pickle.load(sys.stdin.buffer)
    lifeline, answer = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Plugins and their libraries print.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs inherit "ignore".

    def interrupt_when_unwanted() -> None:
        os.read(lifeline, 1)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    threading.Thread(target=interrupt_when_unwanted, daemon=True).start()
    with answer:
        pickle.dump(perform(task), answer)


if __name__ == "__main__":
    main()
