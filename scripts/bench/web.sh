# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the callers use these
#
# redis and nginx, and a load for each, in which $0 is the number of requests.

PORT=8080
REDIS=(redis-server --port "$PORT" --bind 127.0.0.1 --save '' --hz 1)
REDIS_LOAD="redis-benchmark -p $PORT -c 1 -t get -q -n \$0"
NGINX=(nginx -e stderr -c /dev/shm/bench/nginx.conf)
NGINX_LOAD="wrk -c 1 -t 1 -d 1h -s count.lua http://127.0.0.1:$PORT/ -- \$0"

prepare_web_server()
{
	head -c 1000 /dev/zero >index.html
	cat >nginx.conf <<-END
		daemon off; master_process off; pid $PWD/nginx.pid; error_log stderr; events {}
		http {
			access_log off;
			$(for use in client_body proxy fastcgi uwsgi scgi; do echo "${use}_temp_path $PWD;"; done)
			server { listen 127.0.0.1:$PORT; root $PWD; }
		}
	END
	# wrk itself can only run for a time.
	cat >count.lua <<-END
		function init(arguments) left = tonumber(arguments[1]) end
		function response(status)
			left = left - 1
			if status ~= 200 or left == 0 then os.exit(status == 200 and 0 or 1) end
		end
	END
}

await_server()
{
	until grep -q ":$(printf %X $PORT) 0*:0000 0A" /proc/net/tcp; do sleep 0.1; done
}
