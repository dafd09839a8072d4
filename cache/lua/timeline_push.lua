-- Deliver one or more entries to each of the lists KEYS that exists. Safe to repeat.
-- ARGV: the cap, then the entries for each list, or once if they are the same for all.
local cap = tonumber(ARGV[1])
-- Trimming costs more than delivering, so a list may run a twentieth over before it is cut back.
local most = cap + math.floor(cap / 20) + 1

for i, key in ipairs(KEYS) do
  local entries, length = ARGV[i + 1] or ARGV[2], 0
  if #entries == 16 then
    length = insert(key, entries)
  else
    for at = 1, #entries, 16 do length = math.max(length, insert(key, entries:sub(at, at + 15))) end
  end
  if length > most then
    -- The newest entry that goes becomes the floor.
    local trailer = call('LINDEX', key, cap):sub(1, 8) .. call('LINDEX', key, -1):sub(9)
    call('LTRIM', key, 0, cap)
    call('LSET', key, cap, trailer)
  end
end
