-- Bring a cached value up to a committed change. It never creates a key, so a replay cannot revive anything.
local key, value = KEYS[1], ARGV[1]

local held = redis.call('GET', key)
if not held then return end
local kind = held:sub(1, 1)
if kind == 'L' then
  -- A fill is under way, and may have read the graph before this change.
  redis.call('DEL', key)
elseif kind == 'V' and struct.unpack('>I4', held, 2) <= struct.unpack('>I4', value, 2) then
  -- An equal version is replaced too: Neo4j can show a reader half of a commit.
  redis.call('SET', key, value, 'KEEPTTL')
end
