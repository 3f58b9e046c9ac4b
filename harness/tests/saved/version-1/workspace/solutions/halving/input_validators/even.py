import sys

sys.exit(42 if int(input()) % 2 == 0 else 43)
