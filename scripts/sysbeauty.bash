# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for sysbeauty(8), on top of the bash-completion package.

_sysbeauty_values()
{
	case $2 in
	pids | tids | target) command ps -eo pid= ;;
	comms) command ps -eo comm= ;;
	trace) "$1" --complete=syscalls ;;
	*) "$1" "--complete=$2" ;;
	esac
}

# Where COMMAND begins among the words, if before the one that is being typed.
_sysbeauty_command()
{
	local i own

	own=" $("$1" --complete= | xargs) "
	for ((i = 1; i < cword; i++)); do
		case ${words[i]} in
		--) echo $((i + 1)) && return ;;
		-[eiopPsu] | -[!-]*[eiopPsu]) ((i++)) ;;
		-* | *=* | [0-9]*) ;;
		*) [[ $own == *" ${words[i]} "* ]] || { echo $i && return; } ;;
		esac
	done
}

_sysbeauty()
{
	local cur prev words cword i start choices before=

	_init_completion -n = || return
	start=$(_sysbeauty_command "$1")
	if [[ -n $start ]]; then
		# COMP_WORDS has three words for each NAME=VALUE.
		for ((i = 1; i < start; i++)); do
			[[ ${COMP_WORDS[i]} != = ]] || ((start += 2))
		done
		_command_offset "$start"
		return
	fi

	if [[ $prev == -[ioP] ]]; then
		_filedir
		return
	elif [[ $prev == -u ]]; then
		choices=$(compgen -u)
	elif [[ $prev == -p || $prev == why ]]; then
		choices=$(_sysbeauty_values "$1" pids)
	elif [[ $cur == ?*=* ]]; then
		choices=$(_sysbeauty_values "$1" "${cur%%=*}")
		cur=${cur#*=}
		before=${cur%"${cur##*[,!]}"}
	elif [[ $prev == -e ]]; then
		choices=trace=
	else
		choices=$("$1" --complete=)
	fi
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "${cur#"$before"}")
	((${#COMPREPLY[@]})) || [[ ${words[cword]} == *[=-]* ]] ||
		mapfile -t COMPREPLY < <(compgen -c -- "$cur")
	[[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
}

complete -F _sysbeauty sysbeauty
