-- Read one list. Returns its entries between two ids, and its trailer.
local key = KEYS[1]
local trailer = call('LINDEX', key, -1)
if not trailer or trailer:sub(9, 9) ~= 'C' then return end
call('EXPIRE', key, ARGV[5])
return {table.concat(entries_between(key, trailer, ARGV[1], ARGV[2], ARGV[3] == '1', tonumber(ARGV[4]))), trailer}
