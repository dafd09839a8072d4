-- A timeline is a list of 16-byte entries (tweet id, author id), newest first, and then a trailer:
--   floor (8 bytes), "C", the ids of celebrities        the list has every entry above the floor
--   floor (8 bytes), "L", a lease                       the list is being built; it takes deliveries but is not read
-- The trailer starts with an id below all the others, so the whole list is sorted by its first 8 bytes.

-- Fan-out runs this for every follower, and both a global and a number as an argument cost more than a local and text.
local call, decode = redis.call, struct.unpack

-- Ids are too large for Lua's numbers, and its string order depends on the locale, so compare them in halves.
local function newer(a, b)
  local a_high, a_low = decode('>I4I4', a)
  local b_high, b_low = decode('>I4I4', b)
  return a_high > b_high or (a_high == b_high and a_low > b_low)
end

-- How many of the list's `size` entries are newer than `id`.
local function count_newer(key, size, id)
  local low, high = 0, size
  while low < high do
    local middle = math.floor((low + high) / 2)
    if newer(call('LINDEX', key, middle), id) then low = middle + 1 else high = middle end
  end
  return low
end

-- Put an entry in its place, unless it is there already or lies below the floor. Returns the list's new length, or 0.
local function insert(key, entry)
  local head = call('LINDEX', key, '0')
  if not head then return 0 end
  if newer(entry, head) then return call('LPUSH', key, entry) end
  local follower = call('LINDEX', key, count_newer(key, call('LLEN', key) - 1, entry))
  if newer(entry, follower) then return call('LINSERT', key, 'BEFORE', follower, entry) end
  return 0
end
