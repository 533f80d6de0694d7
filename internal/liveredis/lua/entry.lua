-- What the scripts for entries share. value.go describes the format.
-- Times are milliseconds on the run's own clock, which is each script's first argument.
local key, now = KEYS[1], tonumber(ARGV[1])

-- Returns what the key holds, less what has expired.
local function read()
  local value = redis.call('GET', key)
  if not value or value:sub(1, 1) ~= 't' then
    return {entry = value or nil}
  end
  local token, tokenUntil, entryUntil, entryAt = value:match('^t(%d+)@(%d+)@(%d+)@()')
  if not token then
    return {token = value:sub(2)}
  end
  local held = {entryUntil = tonumber(entryUntil)}
  if now <= tonumber(tokenUntil) then held.token = token end
  if now <= held.entryUntil then held.entry = value:sub(entryAt) end
  return held
end

local function kind(entry) return entry and entry:sub(1, 1) or '' end

local function whole(n) return string.format('%d', n) end

-- Stores the entry for the rest of its life, with the token, if there is one, for ttl.
local function write(held, token, ttl)
  if not held.entry then
    if token then return redis.call('SET', key, 't' .. token, 'PX', ttl) end
    return redis.call('DEL', key)
  end
  local entryUntil = held.entryUntil or now + redis.call('PTTL', key)
  local value, keyUntil = held.entry, entryUntil
  if token then
    value = 't' .. token .. '@' .. whole(now + ttl) .. '@' .. whole(entryUntil) .. '@' .. value
    keyUntil = math.max(entryUntil, now + ttl)
  end
  return redis.call('SET', key, value, 'PX', whole(math.max(1, keyUntil - now)))
end
