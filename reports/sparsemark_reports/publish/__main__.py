"""python3 -m sparsemark_reports.publish [RUN], in the root of a checkout."""

import sys

from .page import main

sys.exit(main(sys.argv[1:]))
