-- Store a viewer's state if the lease still stands. ARGV: lease, seconds, then fields and values.
local key = KEYS[1]

if redis.call('HGET', key, 'lease') ~= ARGV[1] then return end
redis.call('DEL', key)
for first = 3, #ARGV, 1000 do
  redis.call('HSET', key, unpack(ARGV, first, math.min(first + 999, #ARGV)))
end
redis.call('EXPIRE', key, ARGV[2])
