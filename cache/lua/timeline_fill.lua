-- Complete a list with what was pulled. A tweet that committed too late for the pull was delivered after the lease
-- was taken, so it is in the list already, and is kept.
local key, lease, seconds, trailer, entries = KEYS[1], ARGV[1], ARGV[2], ARGV[3], ARGV[4]

local held = call('LINDEX', key, -1)
if not held or held:sub(9) ~= lease then return end
local delivered = call('LRANGE', key, 0, -2)
call('DEL', key)
-- So much was delivered meanwhile that some of it was trimmed. The next read starts again.
if newer(held, trailer) then return end

for start = 1, #entries, 16 * 500 do
  local chunk = {}
  for at = start, math.min(start + 16 * 499, #entries), 16 do chunk[#chunk + 1] = entries:sub(at, at + 15) end
  call('RPUSH', key, unpack(chunk))
end
call('RPUSH', key, trailer)
for i = #delivered, 1, -1 do insert(key, delivered[i]) end
call('EXPIRE', key, seconds)
