local token, ttl = ARGV[2], ARGV[3]
local held = read()
if held.token == token then write(held, token, ttl) end
return 0
