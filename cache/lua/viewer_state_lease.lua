-- Take or join the lease on a viewer's state. Returns nothing if it has been filled meanwhile.
local key, lease, seconds = KEYS[1], ARGV[1], ARGV[2]

if redis.call('EXISTS', key) == 1 then return redis.call('HGET', key, 'lease') end
redis.call('HSET', key, 'lease', lease)
redis.call('EXPIRE', key, seconds)
return lease
