import itertools
import operator
import sys

pairs = (line.split("\t") for line in sys.stdin)
for word, group in itertools.groupby(pairs, operator.itemgetter(0)):
    sys.stdout.write(f"{word}\t{sum(int(count) for _, count in group)}\n")
