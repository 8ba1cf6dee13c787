"""`firesteel compare`, for spark-submit."""

import sys

from firesteel.cli import main

sys.exit(main(["compare", *sys.argv[1:]]))
