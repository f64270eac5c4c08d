#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# ip, ss and tc, under strace and sysbeauty at once. netlink_compare.py judges the two.
# shellcheck source-path=SCRIPTDIR disable=SC2317 # run_cases calls the functions
. "$(dirname "$0")/../lib/lib.sh"

for program in strace python3 ip ss tc; do
	command -v $program >/dev/null || skip_all "needs $program"
done
need_disposable_machine
# A guest's modules are beside its build directory.
modprobe -qa -d "$(dirname "$(readlink "/lib/modules/$(uname -r)/build")")/root" \
	veth bridge sch_htb sch_netem tcp_diag udp_diag unix_diag netlink_diag 2>/dev/null ||
	skip_all "this kernel lacks veth, bridges, qdiscs or sock_diag"
trap unload EXIT
calls=sendto,sendmsg,recvmsg
reload syscalls=$calls comms=ip,ss,tc buffer_size_kb=2048

# compare SCRIPT: it runs in a network of its own.
compare()
{
	echo 1 >$PARAMETERS/clear
	LC_ALL=C unshare --net taskset -c 0 strace --follow-forks --seccomp-bpf --output-separately \
		--no-abbrev -s 256 -e trace=$calls -o theirs sh -ec "$1" >out 2>err || fail "$(<err)"
	cat $FILES/trace >ours
	python3 -IS "$HERE/netlink_compare.py" ours theirs.*
}

test_ip()
{
	cat >commands <<-'END'
		link set lo up
		link add br0 type bridge
		link add v0 mtu 1400 type veth peer name v1
		link set v1 master br0 alias uplink
		link set v0 up
		address add 192.0.2.1/24 dev v0
		address add 2001:db8::1/64 dev v0 nodad
		route add 198.51.100.0/24 via 192.0.2.2 metric 5 mtu 1300
		route add 203.0.113.0/24 nexthop via 192.0.2.2 nexthop via 192.0.2.3 weight 2
		neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev v0
		rule add from 192.0.2.0/24 fwmark 3 table 7 priority 10
		address show
		route show table all
		neighbour show
		rule show
		ntable show dev v0
		netconf show
		link add x type nonesuch
	END
	compare '! ip -batch commands'
	has err 'Unknown device type'
	has ours 'IFLA_INFO_KIND: "nonesuch".*NLMSGERR_ATTR_MSG: "Unknown device type"'
	[[ ! -e /sys/kernel/tracing/events/netlink/netlink_extack ]] ||
		has ours 'IFLA_INFO_KIND: "nonesuch".*\[kernel: Unknown device type\]'
	has ours 'VETH_INFO_PEER: \{ ifi_family: [^}]*IFLA_IFNAME: "v1" \}'
}

test_tc()
{
	cat >commands <<-'END'
		qdisc add dev lo root handle 1: htb default 2
		class add dev lo parent 1: classid 1:2 htb rate 8mbit
		qdisc add dev lo parent 1:2 netem limit 77 delay 1ms
		qdisc show dev lo
		class show dev lo
	END
	compare 'tc -batch commands'
	# strace shows options as bytes.
	has ours 'TCA_HTB_PARMS: \{ rate: \{ [^}]* rate: 1000000 \}'
	has ours 'TCA_KIND: "netem", TCA_OPTIONS: \{ latency: [0-9]+, limit: 77,'
}

test_ss()
{
	cat >sockets.py <<-'END'
		import os, socket
		server, local = socket.create_server(("127.0.0.1", 5000)), socket.socket(socket.AF_UNIX)
		client, udp = socket.create_connection(("127.0.0.1", 5000)), socket.socket(10, 2)
		udp.bind(("::1", 53))
		local.bind("local.sock")
		local.listen()
		os._exit(os.system("ss -aemi -A tcp,udp,unix,netlink && ss -t 'sport = 5000'") != 0)
	END
	compare 'ip link set lo up; python3 -IS sockets.py'
	has ours 'code: INET_DIAG_BC_S_COND, [^}]*port: 5000'
}

run_cases
