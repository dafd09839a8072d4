-- Store a loaded value if its lease still stands. An empty value only gives the lease up.
local key, lease, value, seconds = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

if redis.call('GET', key) ~= lease then return end
if value == '' then
  redis.call('DEL', key)
else
  redis.call('SET', key, value, 'EX', seconds)
end
