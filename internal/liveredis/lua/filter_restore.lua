redis.call('DEL', key)
add(3)
expire(ARGV[2])
return 0
