-- Read a viewer's whole state if it has at most ARGV[1] fields. A larger one gives nothing.
if redis.call('HLEN', KEYS[1]) > tonumber(ARGV[1]) then return end
return redis.call('HGETALL', KEYS[1])
