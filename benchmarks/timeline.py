"""One article's requests, drawn against time as SVG."""

import math

LANES = {
    "search": ("Searches", "#d98e04"),
    "page": ("Pages", "#8a9a5b"),
    "research": ("Researcher", "#5b4b8a"),
    "plan": ("Choice", "#5b4b8a"),
    "write": ("Writer", "#1f6f8b"),
    "judge": ("Judge", "#2a9d8f"),
    "edit": ("Editor", "#c8553d"),
    "figures": ("Figures", "#2e7d5b"),
    "contrary": ("Contrary", "#2e7d5b"),
    "mend": ("Mends", "#c8553d"),
}
LEFT, WIDTH, BAR = 95, 760, 7


def draw(run):
    scale, y, parts = WIDTH / math.ceil(run.wall), 34, []
    for name, (label, colour) in LANES.items():
        ends = []  # of the last bar in each row
        for request in sorted((r for r in run.log if (r["step"] or r["kind"]) == name), key=lambda r: r["start"]):
            start, end = request["start"] - run.start, (request["end"] or run.start + run.wall) - run.start
            row = next((i for i, taken in enumerate(ends) if taken <= start), len(ends))
            ends[row : row + 1] = [end]
            parts.append(
                f'<rect x="{LEFT + start * scale:.1f}" y="{y + row * BAR}" width="{(end - start) * scale:.1f}" '
                f'height="{BAR - 1.5}" rx="2" fill="{colour}"/>'
            )
        parts.append(f'<text x="{LEFT - 10}" y="{y + len(ends) * BAR / 2 + 3}" text-anchor="end">{label}</text>')
        y += max(1, len(ends)) * BAR + 14
    grid = [
        f'<path d="M{LEFT + second * scale:.1f} 24V{y}" stroke="#e3e3e3"/>'
        f'<text x="{LEFT + second * scale:.1f}" y="17" text-anchor="middle">{second} s</text>'
        for second in range(0, math.ceil(run.wall) + 1, 2)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 25} {y + 8}" font-family="sans-serif" '
        f'font-size="12" fill="#333"><rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(grid + parts)
        + "\n</svg>\n"
    )
