-- Answers with a strategies.Claim and the entry. A lock passes no header, and takes no entry for an answer.
local token, ttl, seen = ARGV[2], ARGV[3], ARGV[4]
local held = read()
local claim = 0
if kind(held.entry) == 'h' then
  claim = 3
elseif seen and kind(held.entry):match('[vn]') and held.entry:sub(1, #seen) ~= seen then
  claim = 2
elseif not held.token then
  write(held, token, ttl)
  claim = 1
end
return {whole(claim), held.entry or ''}
