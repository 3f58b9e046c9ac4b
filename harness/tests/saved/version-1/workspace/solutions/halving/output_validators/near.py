import sys

error = abs(int(input()) - int(open(sys.argv[2]).read()))
sys.exit(42 if error <= int(sys.argv[5]) else 43)
