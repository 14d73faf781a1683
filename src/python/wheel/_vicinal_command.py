"""Starts the vicinal command of a wheel. It lies outside the package, so that it imports neither that nor NumPy."""

import os
import signal
import sys


def main() -> None:
    command = os.path.join(os.path.dirname(__file__), "vicinal", "vicinal")
    if not os.path.exists(command):
        sys.exit("vicinal: this package was built without the command; install CLI11, and then the package again")
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(command, ["vicinal", *sys.argv[1:]])
