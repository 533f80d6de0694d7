if state() == ARGV[2] .. '?' then redis.call('DEL', key, moduleKey) end
return 0
