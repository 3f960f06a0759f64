"""Time each way to call the default model, beside the fastest other detector for that job.

    python benchmarks/speed.py DATA [CASE...] [--quick] [--page docs/benchmarks.md]

DATA is a folder of tables with `language` and `text` columns. docs/benchmarks.md names the files.
"""

import argparse
import sys
from pathlib import Path

import speed_calls as calls
import speed_processes as processes
from speed_chart import chart
from speed_page import print_timing, write_page
from speed_texts import Data, MissingFileError

CASES = {
    case.__name__: case
    for case in (
        calls.batch,
        calls.arrow,
        calls.rare,
        calls.scripts,
        calls.detect,
        calls.rank,
        calls.hint,
        calls.spans,
        calls.records,
        calls.html,
        processes.wet,
        processes.label,
        processes.command,
        processes.start,
        chart,
    )
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="cases:\n" + "\n".join(f"  {name:9}{case.__doc__}" for name, case in CASES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", metavar="DATA", type=Path)
    parser.add_argument("cases", metavar="CASE", nargs="*", help="by default, all")
    parser.add_argument(
        "--quick", action="store_true", help="one round, on a hundredth of the text"
    )
    parser.add_argument("--page", type=Path, help="update this page's table, and its chart")
    parser.add_argument("--fasttext-model", help="lid.176.ftz, to have fastText in the chart")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"No case is called {unknown[0]}. Choose from {', '.join(CASES)}.")
    if arguments.page:
        write_page(arguments.page, [])  # a page with no place for the table is refused now
    data = Data(arguments.data, arguments.quick, arguments.fasttext_model, arguments.page)
    skipped = []
    for name in arguments.cases or CASES:
        print(f"\n{name}: {CASES[name].__doc__}", flush=True)
        timings = []
        try:
            for timing in CASES[name](data):
                print_timing(timing)
                timings.append(timing)
        except MissingFileError as error:
            skipped.append(f"{name} needs {error} in {arguments.data}, or in a folder inside it.")
        if arguments.page:
            write_page(arguments.page, timings)
    sys.exit("\n".join(skipped) or None)


if __name__ == "__main__":
    main()
