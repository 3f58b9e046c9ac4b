assert int(input()) < 9
