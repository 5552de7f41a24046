"""Agents' logs: plugins read them as events, and this package lays those over the real diff."""


def __getattr__(name: str) -> object:
    if name not in ("find_log", "read_log"):
        raise AttributeError(name)
    from git_trim.trajectory.logs import reading

    return getattr(reading, name)
