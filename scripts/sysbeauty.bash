# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for sysbeauty(8), on top of the bash-completion package.

_sysbeauty_values()
{
	case $1 in
	syscalls)
		echo all %futex %perf %pid %process %signal %file %desc %network %memory %ipc \
			%clock %creds
		;;
	pids | tids | target) command ps -eo pid= ;;
	comms) command ps -eo comm= ;;
	errors) echo any ;;
	time) echo mono wall ;;
	format) echo text json ;;
	enabled | follow | show_prefix | show_zeros | lines | overwrite) echo Y N ;;
	esac
}

_sysbeauty()
{
	local cur prev words cword i choices before=

	_init_completion -n = || return
	for ((i = 1; i < cword; i++)); do
		if [[ ${words[i]} == -- ]]; then
			for ((i = 1; i < COMP_CWORD; i++)); do
				[[ ${COMP_WORDS[i]} != -- ]] || break
			done
			_command_offset $((i + 1))
			return
		fi
	done

	if [[ $prev == -o ]]; then
		_filedir
		return
	elif [[ $prev == -u ]]; then
		choices=$(compgen -u)
	elif [[ $cur == *=* ]]; then
		choices=$(_sysbeauty_values "${cur%%=*}")
		cur=${cur#*=}
		before=${cur%"${cur##*[,!]}"}
	else
		choices="-o -u --force --help --version -- summary locks blocked
			$(PATH=$PATH:/usr/sbin:/sbin modinfo -p sysbeauty 2>/dev/null | sed 's/:.*/=/')"
	fi
	mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "${cur#"$before"}")
	[[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
}

complete -F _sysbeauty sysbeauty
