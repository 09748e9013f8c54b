import sys

from rankplat.cli import main

sys.exit(main())
