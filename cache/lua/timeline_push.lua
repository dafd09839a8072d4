-- Deliver ARGV[i], one or more entries, to the list KEYS[i] if it exists. The last argument is the cap. Safe to repeat.
local cap = tonumber(ARGV[#ARGV])
-- Trimming costs more than delivering, so a list may run a twentieth over before it is cut back.
local most = cap + math.floor(cap / 20) + 1

for i, key in ipairs(KEYS) do
  local entries, length = ARGV[i], 0
  for at = 1, #entries, 16 do length = math.max(length, insert(key, entries:sub(at, at + 15))) end
  if length > most then
    -- The newest entry that goes becomes the floor.
    local trailer = redis.call('LINDEX', key, cap):sub(1, 8) .. redis.call('LINDEX', key, -1):sub(9)
    redis.call('LTRIM', key, 0, cap)
    redis.call('LSET', key, cap, trailer)
  end
end
