local value, ttl, ifToken, ifVersion, ifNewer = ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5]), ARGV[6]
local function version(entry) return entry and tonumber(entry:match('^.(%d+)')) or 0 end

local held = read()
if kind(held.entry) == 'h' or ifToken ~= '0' and held.token ~= ifToken then return 0 end
if ifVersion ~= 0 then
  if version(held.entry) ~= ifVersion then return 0 end
elseif ifNewer == '1' and version(held.entry) > version(value) then
  return 0
end
redis.call('SET', key, value, 'PX', ttl)
return 1
