-- Take or join the lease on a list. Returns nothing if the list has been built meanwhile.
local key, lease, seconds = KEYS[1], ARGV[1], ARGV[2]

local trailer = redis.call('LINDEX', key, -1)
if trailer then return trailer:sub(9, 9) == 'L' and trailer:sub(9) end
redis.call('RPUSH', key, string.rep('\0', 8) .. lease)
redis.call('EXPIRE', key, seconds)
return lease
