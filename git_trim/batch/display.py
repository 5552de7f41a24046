"""A batch's summary as a table, and as a chart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from git_trim.batch.figures import KINDS
from git_trim.report.wording import count, visible

_BAR_CELLS = 20
_FAILURES_SHOWN = 10
_BAR_PIXELS = 380
_ROW_PIXELS = 34
_LEFT = 200


def render_table(summary: dict[str, Any]) -> str:
    """In ASCII, as a cluster's terminal may have nothing more."""
    statuses = ", ".join(f"{n} {status}" for status, n in sorted(summary["statuses"].items()) if n)
    lines = [
        f"{count(summary['instances'], 'instance')}: {statuses}; {count(summary['runs'], 'run')}."
    ]
    if summary["measured"]:
        lines += ["", _scope(summary), f"{'':30}{'before':>8}{'after':>8}{'change':>9}"]
        for label, before, after in _sizes(summary):
            kept = min(_BAR_CELLS, round(_BAR_CELLS * after / before))
            bar = ("#" * kept).ljust(_BAR_CELLS, ".")
            lines.append(f"{label:30}{before:8}{after:8}{_change(before, after):>9}  {bar}")
    if "resolved" in summary:
        resolved = summary["resolved"]
        lines.append(_row("Equal to the developer's fix", summary["equal_to_developer_patch"]))
        lines.append(_row(f"Resolved, of {resolved['graded']}", resolved))
        lines += [f"No longer resolved: {visible(name)}" for name in resolved["broken"]]
    if "kernel" in summary:
        lines += ["", *_kernel_table(summary["kernel"])]
    if "slop_code_bench" in summary:
        scores = summary["slop_code_bench"]
        lines += ["", "SlopCodeBench's scores, over the files that the patches touch"]
        lines += [_row(name.title(), scores[name], ".3f") for name in ("verbosity", "erosion")]
    if summary["failed"]:
        lines += ["", *_failures(summary["failed"])]
    return "\n".join(lines)


def _row(label: str, figure: dict[str, float], form: str = "") -> str:
    return f"{label:30}{figure['before']:8{form}}{figure['after']:8{form}}"


def _kernel_table(kernel: dict[str, Any]) -> list[str]:
    unchanged = kernel["fallbacks"] + kernel["clamped"]
    return [
        f"Over {count(kernel['bugs'], 'bug')}; "
        f"{unchanged} of {kernel['trajectories']} trajectories count as unchanged",
        _row("Mean lines in .c and .h files", kernel["mean_lines"], ".2f")
        + f"{0 - kernel['delta_slop']:>+9.1%}",
    ]


def _failures(errors: dict[str, str]) -> list[str]:
    lines = ["Failed (summary.json has the details; --retry-failed tries again):"]
    for name, error in list(errors.items())[:_FAILURES_SHOWN]:
        lines.append(f"  {visible(name)}: {visible(error.splitlines()[0])}")
    if len(errors) > _FAILURES_SHOWN:
        lines.append(f"  and {len(errors) - _FAILURES_SHOWN} more")
    return lines


def render_chart(summary: dict[str, Any]) -> str:
    """SVG. Each bar is the size before; its dark part is what remains."""
    sizes = list(_sizes(summary))
    shapes = [f'<text x="16" y="28" font-weight="bold">{_scope(summary)}</text>']
    for row, (label, before, after) in enumerate(sizes):
        top, kept = 48 + row * _ROW_PIXELS, _BAR_PIXELS * min(1, after / before)
        shapes += [
            f'<text x="{_LEFT - 10}" y="{top + 16}" text-anchor="end">{label}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{_BAR_PIXELS}" height="22" fill="#d0d7de"/>',
            f'<rect x="{_LEFT}" y="{top}" width="{kept:.1f}" height="22" fill="#0969da"/>',
            f'<text x="{_LEFT + _BAR_PIXELS + 10}" y="{top + 16}">'
            f"{before:,} → {after:,} ({_change(before, after)})</text>",
        ]
    height = 60 + len(sizes) * _ROW_PIXELS
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{height}"'
        ' font-family="sans-serif" font-size="14"><title>Patch sizes before and after</title>\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


def _sizes(summary: dict[str, Any]) -> Iterator[tuple[str, int, int]]:
    lines = summary["lines"]
    rows = {
        "Edits": summary["edits"],
        **{f"Lines of {kind}": lines[kind] for kind in KINDS},
        "Lines of source and tests": lines["modified"],
        "All lines": lines["all"],
    }
    return ((label, n["before"], n["after"]) for label, n in rows.items() if n["before"])


def _scope(summary: dict[str, Any]) -> str:
    patches = "1 patch" if summary["measured"] == 1 else f"{summary['measured']} patches"
    if "resolved" in summary:
        return f"Over {patches} resolved before and after"
    return f"Over {patches}"


def _change(before: int, after: int) -> str:
    return f"{(after - before) / before:+.1%}"
