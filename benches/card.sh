#!/usr/bin/env bash
# Checks every GPU kernel against the CPU on this machine's card, and then times them. It needs only zeckon, bash and
# coreutils.
set -euo pipefail

usage() {
  cat <<'END'
Usage: benches/card.sh [--small] [--adapter INDEX] [--budget SECONDS] [--zeckon PROGRAM] DIRECTORY

Writes report.json, and a plot for each timing, into DIRECTORY, which must be new or empty.

  --small           tiny sizes, for a software driver; they cross no binding, and their times mean nothing
  --adapter INDEX   the adapter, as `zeckon devices` numbers them [default: 0]
  --budget SECONDS  the time for all steps together [default: 450]
  --zeckon PROGRAM  the program [default: zeckon, on the PATH]

Exit status: 0 every step passed, 1 a step disagreed or failed, 2 the request is wrong,
3 nothing disagreed or failed, but a step was cut off, did not fit or was not run.
END
}

# Seconds that a step has to end after it is told to, before it is killed.
readonly GRACE=5
# zeckon binds no more than this at once, whatever the adapter offers.
readonly LARGEST_BINDING=$((2 << 30))

# ---- The steps ----
#
# The sizes come from `zeckon estimate`, with a margin over 2 GiB because it gives upper bounds; the report says what
# the card really held. The limits, in seconds, are guesses from the CPU times in docs/performance.md. They add up to
# more than the budget, since most steps should end well before theirs.

run_checks() {
  # check NAME LIMIT N SMALL_N NOTE OPTIONS...
  check simulate 15 2000 20 \
    "Cannot cross the binding, by design: the games in play share one buffer, of under 0.1 GiB." --job simulate
  check sweep 60 1000 60 "The window takes about 5.6 GiB." --job sweep
  check sweep-reversed 35 900 50 "The window takes about 2.4 GiB." --job sweep --variant reversed
  check sweep-alliance 35 780 40 "The window takes about 2.4 GiB." --job sweep --teams AAB
  check sweep-tribonacci 35 1680 80 "The window takes about 2.5 GiB." --job sweep --game tribonacci
  check sweep-accelerated 35 560 40 "It has 32 bits for each position." --job sweep --variant accelerated
  check float 50 270 20 "One window takes about 2.5 GiB, in several buffers." --job float
  check exact 50 200 20 \
    "Only the windows of all primes together cross the binding. One alone would at n = 290, which does not fit the \
time; the check of float crosses it with the same paging." --job exact
  check graph 150 500 30 \
    "The layers and tables on the card take at most 3 GiB together, and the host needs 20 GiB. No single layer \
crosses the binding at an n that fits the time." --job graph
  check moments 40 350 30 \
    "Cannot cross the binding in the time: that takes n = 500, and minutes of work on the host. The card only \
expands the graph, with the kernels that the check of graph runs." --job moments
}

run_timings() {
  # timing NAME LIMIT RANGE SMALL_RANGE
  timing sweep 50 200..800:100 20,40
  timing graph 30 100..300:50 10,20
  timing exact 20 60..150:30 10,15
  timing float 20 60..180:30 10,15
  timing moments 25 100..250:50 10,20
  timing simulate 20 500..2000:500 5,10
}

# A check runs once on each device: a warm-up would double its cost, and add nothing to the comparison.
check() {
  local name=$1 limit=$2 n=$3 small_n=$4 note=$5
  shift 5
  if $small; then
    n=$small_n
    note="A small size, which is not meant to cross the binding."
  fi
  run_step "check $name" "$limit" "$@" --n "$n" --repeat 1 --no-warm-up
  local exceeds=null
  if [[ $step_peak != null ]]; then
    if ((step_peak > binding)); then exceeds=true; else exceeds=false; fi
  fi
  checks+="${checks:+,}
{\"name\":\"$name\",\"gpu_peak_bytes\":$step_peak,\"exceeds_binding\":$exceeds,\"note\":$(quoted "$note"),$step_fields}"
}

timing() {
  local name=$1 limit=$2 range=$3 small_range=$4 repeat=3
  if $small; then
    range=$small_range
    repeat=1
  fi
  run_step "timing $name" "$limit" --job "$name" --n "$range" --repeat "$repeat" --plot "$directory/$name.png"
  local plot=null
  if [[ -f $directory/$name.png ]]; then plot="\"$name.png\""; fi
  timings+="${timings:+,}
{\"name\":\"$name\",\"plot\":$plot,$step_fields}"
}

# ---- Running a step ----

# Runs `zeckon bench OPTIONS...` within LIMIT and the budget. Sets step_fields, and through read_records, step_peak.
run_step() {
  local title=$1 limit=$2
  shift 2
  local began=$SECONDS left=$((budget - SECONDS)) code=null
  if ((limit > left)); then limit=$left; fi
  : >"$scratch/records"
  : >"$scratch/messages"
  if ((limit > 0)) && ! $interrupted; then
    code=0
    # In the foreground, so that Ctrl-C reaches the program.
    timeout --foreground --kill-after="$GRACE" "$limit" "$zeckon" bench "$@" --device "gpu:$adapter" --format jsonl \
      --quiet >"$scratch/records" 2>"$scratch/messages" || code=$?
  fi
  local seconds=$((SECONDS - began)) status
  read_records
  status=$(step_status "$code" $((seconds >= limit)))
  case $status in
    passed) ;;
    disagreed | failed) outcome=failed ;;
    *) if [[ $outcome == passed ]]; then outcome=incomplete; fi ;;
  esac
  printf '%-24s %-12s %4d s\n' "$title" "$status" "$seconds" >&2
  step_fields="\"status\":\"$status\",\"command\":$(quoted "zeckon bench $*"),\"exit_status\":$code"
  step_fields+=",\"seconds\":$seconds,\"messages\":$(quoted "$(<"$scratch/messages")"),\"records\":[$step_records]"
}

# Sets step_records, and step_peak: the most that the card held, or null if it finished no run.
read_records() {
  local record
  step_records=
  step_peak=null
  # `read` drops a last line that a kill left unfinished.
  while IFS= read -r record; do
    # Some drivers print to standard output.
    [[ $record == '{"'*'}' ]] || continue
    step_records+="${step_records:+,}"$'\n'"$record"
    if [[ $record == *'"device":"gpu'* && $record =~ \"gpu_peak_bytes\":([0-9]+) ]]; then
      if [[ $step_peak == null ]] || ((BASH_REMATCH[1] > step_peak)); then step_peak=${BASH_REMATCH[1]}; fi
    fi
  done <"$scratch/records"
}

step_status() {
  local code=$1 out_of_time=$2
  # A disagreement counts even if the step was cut off later.
  if [[ $step_records == *'"agrees":false'* ]]; then
    echo disagreed
    return
  fi
  case $code in
    null) echo not_run ;;
    0) if [[ $step_peak == null ]]; then echo failed; else echo passed; fi ;;
    3) echo did_not_fit ;;
    4) echo disagreed ;;
    124 | 130 | 143) echo cut_off ;;
    # Killed: by `timeout` if the time was up, and otherwise by the system.
    137) if ((out_of_time)); then echo cut_off; else echo failed; fi ;;
    *) echo failed ;;
  esac
}

# Text as a JSON string. Bytes outside printable ASCII become spaces, so that no driver's message can spoil the report.
quoted() {
  local text backslash=\\
  text=$(printf '%s' "$1" | LC_ALL=C tr -c ' -~' ' ')
  text=${text//"$backslash"/"$backslash$backslash"}
  text=${text//\"/"$backslash"\"}
  printf '"%s"' "$text"
}

# ---- Before and after ----

refuse() {
  echo "error: $1" >&2
  exit 2
}

read_options() {
  while (($#)); do
    case $1 in
      --small) small=true ;;
      --adapter | --budget | --zeckon)
        (($# > 1)) || refuse "$1 needs a value"
        printf -v "${1#--}" '%s' "$2"
        shift
        ;;
      -h | --help)
        usage
        exit 0
        ;;
      -*) refuse "there is no option $1; see --help" ;;
      *)
        [[ -z $directory ]] || refuse "name only one directory"
        directory=$1
        ;;
    esac
    shift
  done
  [[ -n $directory ]] || refuse "name a directory for the report; see --help"
  [[ $adapter =~ ^(0|[1-9][0-9]{0,3})$ ]] || refuse "--adapter takes an index from \`zeckon devices\`, such as 0"
  [[ $budget =~ ^(0|[1-9][0-9]{0,6})$ ]] || refuse "--budget takes whole seconds, such as 450"
  command -v "$zeckon" >/dev/null || refuse "'$zeckon' was not found; give its path with --zeckon"
  command -v timeout >/dev/null || refuse "'timeout' was not found; install GNU coreutils"
  if [[ -e $directory ]] && [[ ! -d $directory || -n $(ls -A "$directory") ]]; then
    refuse "$directory is not an empty directory; name a new one"
  fi
}

# Sets device, the adapter's record, and binding.
find_adapter() {
  local record
  device=
  while IFS= read -r record; do
    if [[ $record == *"\"index\":$adapter,"* ]]; then device=$record; fi
  done < <(timeout --foreground --kill-after="$GRACE" 20 "$zeckon" devices --format jsonl)
  if [[ ! $device =~ \"binding_bytes\":([0-9]+) ]]; then
    echo "error: there is no adapter $adapter; see \`zeckon devices\`" >&2
    exit 1
  fi
  binding=${BASH_REMATCH[1]}
  if ((binding > LARGEST_BINDING)); then binding=$LARGEST_BINDING; fi
  if [[ $device == *'"software":true'* ]] && ! $small; then
    refuse "adapter $adapter is a software driver, not a GPU; add --small, or pick a card with --adapter"
  fi
}

write_report() {
  cat >"$directory/report.json" <<END
{"outcome":"$outcome","small":$small,"budget_seconds":$budget,"seconds":$SECONDS,"binding_bytes":$binding,
"device":$device,
"checks":[$checks],
"timings":[$timings]}
END
  echo "$outcome: see $directory/report.json" >&2
}

small=false
adapter=0
budget=450
zeckon=zeckon
directory=
read_options "$@"
find_adapter
mkdir -p "$directory"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# After Ctrl-C no more steps start, and the report is still written.
interrupted=false
trap 'interrupted=true' INT TERM

outcome=passed
checks=
timings=
run_checks
run_timings
write_report
case $outcome in
  failed) exit 1 ;;
  incomplete) exit 3 ;;
esac
