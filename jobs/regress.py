"""`firesteel regress`, for spark-submit."""

import sys

from firesteel.cli import main

sys.exit(main(["regress", *sys.argv[1:]]))
