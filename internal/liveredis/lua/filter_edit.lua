local op, named = ARGV[2], ARGV[3]
local builder, unfinished = (state() or ''):match('^(%d+)(%??)$')
if not builder or op == 'read' and unfinished ~= '' then return '0' end
if op == 'insert' and named ~= builder then
  add(4)
elseif op == 'delete' and named == builder and layout == 'CF' then
  redis.call('CF.DEL', moduleKey, ARGV[4])
elseif op == 'delete' and named == builder and layout == 'cuckoo' then
  local marks = redis.call('HGET', key, ARGV[4]) or ''
  local from, to = marks:find(ARGV[5], 1, true)
  if from then redis.call('HSET', key, ARGV[4], marks:sub(1, from - 1) .. marks:sub(to + 1)) end
end
return builder
