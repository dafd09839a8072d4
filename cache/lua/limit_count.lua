-- Adds to a counter and gives its sum. With a second key, only if that holds a cached token (see cache/objects.py),
-- and else gives 0: anyone can write a token that names a user, and must not be able to spend that user's rate limit.
if KEYS[2] and redis.call('GETRANGE', KEYS[2], 0, 0) ~= 'V' then return 0 end

local sum = redis.call('INCRBY', KEYS[1], ARGV[1])
if sum == tonumber(ARGV[1]) then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
return sum
