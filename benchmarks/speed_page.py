"""Show the timings of speed.py: all of them on the terminal, and the main ones in the manual."""

import re

# The timings that the page shows, in order, and what it calls them.
HEADLINES = {
    "detect_batch, sentences": "`detect_batch`, sentences",
    "detect_batch, words": "`detect_batch`, single words",
    "detect_batch, CJK sentences": "`detect_batch`, Chinese, Japanese and Korean sentences",
    "detect_batch, rare languages": "`detect_batch`, sentences in rare languages",
    "detect_batch, HTML pages": "`detect_batch`, raw HTML pages",
    "detect, sentences": "`detect`, one sentence",
    "detect, words": "`detect`, one word",
    "rank, sentences": "`rank`, one sentence",
    "rank, words": "`rank`, one word",
    "detect_spans, Latin pages": "`detect_spans`, a 100 KB page in Latin script",
    "detect_spans, CJK pages": "`detect_spans`, a 100 KB page in Chinese, Japanese or Korean",
    "detect_records, one record": "`detect_records`, one record",
    "label, Parquet": "`polyglot-id label`, sentences in Parquet",
    "label, WET": "`polyglot-id label`, pages in a WET file",
    "detect command, pages": "`polyglot-id detect`, 100 KB pages",
    "first answer": "Starting Python and answering once",
}
HEADER = ["| Job | Our time for each text | Compared with | We are |", "|---|---:|---|---|"]
PLACE = re.compile(r"<!-- speed -->\n(.*?)<!-- end -->", re.DOTALL)


def duration(microseconds):
    if microseconds >= 1000:
        return f"{microseconds / 1000:.1f} ms"
    return f"{microseconds:.{(microseconds < 100) + (microseconds < 1)}f} µs"


def verdict(speed):
    if 0.95 < speed < 1.05:
        return "about as fast"
    return f"{speed:,.1f} times faster" if speed > 1 else f"{1 / speed:,.1f} times slower"


def print_timing(timing):
    line = f"  {timing.name:38}{duration(timing.ours):>10}{timing.speed:9.2f}x {timing.peer:20}"
    if timing.least_speed:
        line += (
            f"target {timing.least_speed:.2g}x{', missed' * (timing.speed < timing.least_speed)}"
        )
    if timing.most_time:
        line += (
            f"target {duration(timing.most_time)}{', missed' * (timing.ours > timing.most_time)}"
        )
    print(line.rstrip(), flush=True)


def write_page(page, timings):
    """Replace the rows of these timings in the page's table, and keep its other rows."""
    text = page.read_text("utf-8") if page.is_file() else ""
    if not (place := PLACE.search(text)):
        raise SystemExit(f"{page} needs the lines <!-- speed --> and <!-- end --> for the table.")
    rows = {row.split("|")[1].strip(): row for row in place[1].splitlines() if row.startswith("|")}
    for timing in timings:
        if job := HEADLINES.get(timing.name):
            result = verdict(timing.speed)
            result = f"**{result}**" if result.endswith("slower") else result
            rows[job] = f"| {job} | {duration(timing.ours)} | {timing.peer} | {result} |"
    table = "\n".join([*HEADER, *(rows[job] for job in HEADLINES.values() if job in rows)])
    page.write_text(f"{text[: place.start(1)]}\n{table}\n\n{text[place.end(1) :]}", "utf-8")
