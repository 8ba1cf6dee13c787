"""`firesteel dedupe`, for spark-submit."""

import sys

from firesteel.cli import main

sys.exit(main(["dedupe", *sys.argv[1:]]))
