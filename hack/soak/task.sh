#!/bin/sh
# usage: task.sh copy|group|sum STAMP
# One stage of the soak's job. If it is the victim, it does part of its work
# and is then killed, or kills the side-car that feeds it.
stage=$1 stamp=$2

work() {
  awk -v stage="$stage" -v stamp="$stamp " '
    function flush() { if (count) print key, stamp count " " sum " " padding }
    BEGIN { FS = OFS = "\t" }
    stage == "copy" { print $1, stamp $2 }
    stage == "group" { split($2, field, " "); print field[1], $2 }
    stage == "sum" {
      if ($1 != key) { flush(); key = $1; count = sum = 0 }
      split($2, field, " "); count++; sum += field[2]; padding = field[3]
    }
    END { flush() }'
}

# Only one attempt can make the directory, unless all are to die.
if [ "$stage" = "${SOAK_VICTIM-}" ] && { mkdir "$SOAK_MARK" 2>/dev/null || [ "$SOAK_KILL" = always ]; }; then
  head -n "$SOAK_LINES" | work
  if [ "$SOAK_KILL" = side-car ]; then
    kill -9 "$PPID"
    exit 0
  fi
  kill -9 $$
fi
work
