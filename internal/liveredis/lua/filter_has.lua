-- Only for a module's filter, which by itself says "absent" when it is lost.
local now = state()
if not now then return {'', ''} end
return {now, tostring(redis.call(layout .. '.EXISTS', moduleKey, ARGV[2]))}
