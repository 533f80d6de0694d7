local marker, ttl = ARGV[2], ARGV[3]
local found = redis.call('DEL', key)
redis.call('SET', key, marker, 'PX', ttl)
return found
