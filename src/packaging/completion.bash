# Bash completion for walprobe. It asks the program for its commands and flags.

# The flags or subcommands that may follow a command.
_walprobe_words() {
  local program=$1 command=$2
  if [[ $command == pg_test_fsync ]]; then
    echo -f --filename -s --secs-per-test -V --version
    return
  fi
  # shellcheck disable=SC2086 # "powercut verify" is two words.
  "$program" $command --help 2>/dev/null |
    sed -n '/^\(Options:\|Commands:\|[A-Z].*?$\)/,/^$/s/^  \([^ ]\+\).*/\1/p' | tr , '\n' | grep -vx -e -h -e --help
}

# The values of a flag that has a fixed set. Those that grow come from the program itself.
_walprobe_values() {
  local program=$1 command=$2 flag=$3
  case $flag in
    --format)
      # shellcheck disable=SC2086 # "powercut verify" is two words.
      "$program" $command --help 2>/dev/null | sed -n 's/.*Print as //p' | tr -d ,
      ;;
    --probe)
      echo default all
      "$program" probes --format json 2>/dev/null | sed -n 's/.*"name": "\(.*\)".*/\1/p'
      ;;
    --method) echo fdatasync open_datasync fsync open_sync ;;
    --min-durability) echo suspect unverified consistent ;;
    --section) echo one-write two-writes ;;
    --user) compgen -u ;;
  esac
}

# Where this offers nothing, bash completes file names.
_walprobe() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' words prefix=''
  if ((COMP_CWORD > 1)); then command=${COMP_WORDS[1]}; fi
  if [[ $command == powercut ]] && ((COMP_CWORD > 2)); then command+=" ${COMP_WORDS[2]}"; fi

  words=$(_walprobe_values "${COMP_WORDS[0]}" "$command" "$previous")
  if [[ $previous == --probe && $current == *,* ]]; then prefix=${current%,*},; fi
  if [[ -z $words && ($current == -* || -z $command || $command == powercut) ]]; then
    words="--help $(_walprobe_words "${COMP_WORDS[0]}" "$command")"
  fi
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$words" -- "${current#"$prefix"}")
}

complete -o default -F _walprobe walprobe
