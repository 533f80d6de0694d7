local held = read()
if not kind(held.entry):match('[vnVN]') then return redis.call('DEL', key) end
held.entry = kind(held.entry):upper() .. held.entry:sub(2)
write(held)
return 1
