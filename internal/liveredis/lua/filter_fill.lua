local token, ttl, last = ARGV[2], ARGV[3], ARGV[4]
if state() ~= token .. '?' then return 0 end
add(5)
if last == '1' then redis.call('HSET', key, 'state', token) end
expire(ttl)
return 1
