local held = read()
if held.token == ARGV[2] then write(held) end
return 0
