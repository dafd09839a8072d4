-- Note who of some users blocks the viewer. ARGV: the version that was cached before the graph was asked, then pairs of
-- field and bits to set. If the version has moved, the answer may be older than the change, and is dropped.
local key = KEYS[1]
if redis.call('HGET', key, 'version') ~= ARGV[1] then return end
for i = 2, #ARGV, 2 do
  local old = tonumber(redis.call('HGET', key, ARGV[i])) or 0
  redis.call('HSET', key, ARGV[i], bit.bor(old, tonumber(ARGV[i + 1])))
end
