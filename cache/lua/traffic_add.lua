-- Adds one report's counts to several hashes, once: KEYS[1] marks the report as counted.
-- ARGV: the seconds to keep each of the other keys, then pairs of field and amount.
if not redis.call('SET', KEYS[1], '', 'NX', 'EX', 600) then return end

for k = 2, #KEYS do
  for i = #KEYS, #ARGV, 2 do redis.call('HINCRBY', KEYS[k], ARGV[i], ARGV[i + 1]) end
  redis.call('EXPIRE', KEYS[k], ARGV[k - 1])
end
