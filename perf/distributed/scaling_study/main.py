"""The command vicinal_scaling."""

import itertools
import signal
import sys
from pathlib import Path

from . import plot, study, table
from .arguments import parse_arguments
from .launch import StudyError


def main(program: Path) -> None:
    arguments = parse_arguments(program)
    stem = arguments.output.with_suffix("") if arguments.output.suffix in (".csv", ".svg") else arguments.output
    results, picture = arguments.redraw or Path(f"{stem}.csv"), Path(f"{stem}.svg")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        picture.parent.mkdir(parents=True, exist_ok=True)
        if not arguments.redraw:
            rows = study.measure(arguments)
            first = next(rows)  # A study that cannot even start leaves the results of the last one alone.
            picture.unlink(missing_ok=True)  # It would not show the new table.
            table.record(itertools.chain([first], rows), results)
            print(f"Wrote {results}")
        plot.draw(table.read(results), picture)
        print(f"Wrote {picture}")
    except ImportError as error:
        print(f"vicinal_scaling: the plot needs matplotlib ({error}); draw it later with --redraw", file=sys.stderr)
        sys.exit(1 if arguments.redraw else 0)
    except (StudyError, OSError) as error:
        sys.exit(f"vicinal_scaling: {error}")
    except KeyboardInterrupt:
        sys.exit(f"vicinal_scaling: interrupted; the rows so far are in {results}")
