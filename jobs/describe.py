"""`firesteel describe`, for spark-submit."""

import sys

from firesteel.cli import main

sys.exit(main(["describe", *sys.argv[1:]]))
