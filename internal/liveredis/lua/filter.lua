-- What the scripts for filters share. filter.go describes the layouts.
local key, moduleKey, layout = KEYS[1], KEYS[2], ARGV[1]
local inModule = layout == 'BF' or layout == 'CF'

-- Returns the token that began the filter, then '?' while it is unfinished. Either key may have been evicted.
local function state()
  if inModule and redis.call('EXISTS', moduleKey) == 0 then return false end
  return redis.call('HGET', key, 'state')
end

local function expire(ttl)
  redis.call('PEXPIRE', key, ttl)
  if inModule then redis.call('PEXPIRE', moduleKey, ttl) end
end

-- miniredis has no bit library.
local function union(old, new)
  local from = new:find('[^%z]')
  while from do
    local a, b, both, bit = old:byte(from), new:byte(from), 0, 1
    while a + b > 0 do
      both = both + bit * math.max(a % 2, b % 2)
      a, b, bit = math.floor(a / 2), math.floor(b / 2), bit * 2
    end
    old = old:sub(1, from - 1) .. string.char(both) .. old:sub(from + 1)
    from = new:find('[^%z]', from + 1)
  end
  return old
end

-- Adds the arguments from that one on: ids, or pairs of a field and its marks.
local function add(from)
  if not inModule then
    for i = from, #ARGV, 2 do
      local old, new = redis.call('HGET', key, ARGV[i]), ARGV[i + 1]
      if old then new = layout == 'bloom' and union(old, new) or old .. new end
      redis.call('HSET', key, ARGV[i], new)
    end
  elseif from <= #ARGV then
    for _, added in ipairs(redis.call(layout .. '.INSERT', moduleKey, 'NOCREATE', 'ITEMS', unpack(ARGV, from))) do
      if added ~= 0 and added ~= 1 then error('the filter is full') end
    end
  end
end
