local token, ttl = ARGV[2], ARGV[3]
if state() then return 0 end
redis.call('DEL', key, moduleKey)
if inModule then redis.call(layout .. '.RESERVE', moduleKey, unpack(ARGV, 4)) end
redis.call('HSET', key, 'state', token .. '?')
expire(ttl)
return 1
